"""Making avatars of an upload, a card or an expression pack."""

import io
from typing import NamedTuple

from PIL import Image

from bot.errors import Refusal
from bot.pictures import shrunk
from personas.avatars.packs import Pack, card_pack
from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.files import read_persona, shortened
from personas.persona import Persona

AVATAR_SIDE, EXPRESSION_SIDE = 384, 128
MAX_EXPRESSION_PIXELS = 4096 * 4096


class NewAvatars(NamedTuple):
    """Pictures that are ready to store, and what was left out."""

    pictures: dict[Emotion, bytes]
    unused: list[str]

    @property
    def has_emotions(self) -> bool:
        """Tell whether there is more than a neutral picture."""
        return bool(self.pictures.keys() - {Emotion.NEUTRAL})


def read_with_avatars(data: bytes, filename: str, name: str | None) -> tuple[Persona, NewAvatars]:
    """Read a persona file with its pictures. One that can't be read is listed among the unused parts."""
    persona, unused, picture = read_persona(data, filename, name)
    pictures, left_out = _of_pack(card_pack(data, filename))
    if picture and Emotion.NEUTRAL not in pictures:
        try:
            pictures[Emotion.NEUTRAL] = shrunk(picture, AVATAR_SIDE, "PNG")
        except Refusal:
            left_out.append("the picture")
    return persona, NewAvatars(pictures, shortened(unused + left_out))


def pack_avatars(pack: Pack) -> NewAvatars:
    """Make avatars of a pack, or say why it gives none."""
    pictures, unused = _of_pack(pack)
    if not pictures:
        found = f" Left unused: {', '.join(shortened(unused))}." if unused else ""
        raise Refusal(f"It has no usable picture that is named for an emotion, such as joy.png or sad.png.{found}")
    return NewAvatars(pictures, shortened(unused))


def _of_pack(pack: Pack) -> NewAvatars:
    pictures, unreadable = {}, []
    for emotion, (name, read) in pack.pictures.items():
        try:
            small = shrunk(read(), 2 * AVATAR_SIDE, "PNG", MAX_EXPRESSION_PIXELS)
            pictures[emotion] = _face(small, AVATAR_SIDE if emotion is Emotion.NEUTRAL else EXPRESSION_SIDE)
        except Refusal, PersonaError:
            unreadable.append(f"{name[:20]} (damaged or too large)")
    return NewAvatars(pictures, unreadable + pack.unused)


def _face(sprite: bytes, side: int) -> bytes:
    """Crop a standing figure to its top square, since Discord would show its middle."""
    image, file = Image.open(io.BytesIO(sprite)), io.BytesIO()
    figure = image.crop(image.getbbox())
    square = min(figure.size)
    left = (figure.width - square) // 2
    face = figure.crop((left, 0, left + square, square))
    face.thumbnail((side, side))
    face.save(file, "PNG")
    return file.getvalue()
