"""Using the bot's commands and forms as Discord's client would: only as they were registered."""

from tests.support.loopback.server import until
from tests.support.loopback.world import Interaction

COMMAND, CLICK, AUTOCOMPLETE, FORM = 2, 3, 4, 5
CHANNEL_OPTION, ATTACHMENT_OPTION = 7, 11


async def command(discord, user, channel, path, /, **options):
    """Run a slash command, such as "persona set". Give a file as (name, bytes), and a channel as itself."""
    return await interact(discord, user, channel, COMMAND, _command_data(discord, user, path, options))


async def autocomplete(discord, user, channel, path, /, **typed):
    data = _command_data(discord, user, path, typed, focused=True)
    return (await interact(discord, user, channel, AUTOCOMPLETE, data)).choices


async def message_command(discord, user, message, name):
    registered = discord.commands[name]
    data = {"id": registered["id"], "name": name, "type": registered["type"], "target_id": str(message.id)}
    resolved = {"messages": {str(message.id): message.payload(discord.bot)}}
    return await interact(discord, user, message.channel, COMMAND, data | {"resolved": resolved})


async def submit(discord, opened, /, **values):
    """Send the form that a command opened, with some of its fields changed."""
    fields = {
        label["component"]["custom_id"]: label["component"].get("value", "") for label in opened.form["components"]
    }
    assert values.keys() <= fields.keys()
    inputs = [{"type": 4, "custom_id": key, "value": value} for key, value in (fields | values).items()]
    data = {"custom_id": opened.form["custom_id"], "components": [{"type": 18, "component": each} for each in inputs]}
    return await interact(discord, opened.user, opened.channel, FORM, data)


async def click(discord, user, message, label):
    """Press a message's button."""
    data = {"custom_id": message.buttons[label]["custom_id"], "component_type": 2}
    return await interact(
        discord, user, message.channel, CLICK, data, clicked=message, message=message.payload(discord.bot)
    )


async def interact(discord, user, channel, kind, data, *, done=None, clicked=None, **more):
    """Send any interaction, and wait until it is `done`: by default, until the person sees an answer."""
    interaction = Interaction(channel, user, clicked=clicked)
    token = f"token-{interaction.id}"
    discord.interactions[token] = interaction
    held = str(channel.permissions(user).value)
    who = {"member": channel.guild.member(user) | {"permissions": held}} if channel.guild else {"user": user.payload()}
    event = {"id": str(interaction.id), "application_id": str(discord.bot.id), "type": kind, "token": token}
    event |= {"data": data, "version": 1, "channel": channel.payload(), "attachment_size_limit": 10 * 2**20}
    discord.gateway.dispatch("INTERACTION_CREATE", event | channel.where() | who | more)
    await until(lambda: (done or _answered)(interaction))
    return interaction


def _answered(interaction):
    return interaction.messages or interaction.updated or interaction.form or interaction.choices is not None


def _command_data(discord, user, path, values, **flags):
    name, _, subcommand = path.partition(" ")
    registered = discord.commands[name]
    leaf = next(each for each in registered["options"] if each["name"] == subcommand) if subcommand else registered
    declared = {option["name"]: option for option in leaf.get("options", [])}
    assert flags or all(key in values for key, option in declared.items() if option.get("required"))
    resolved = {"channels": {}, "attachments": {}}
    options = [
        {"name": key, "type": declared[key]["type"], "value": _value(discord, user, declared[key], value, resolved)}
        | flags
        for key, value in values.items()
    ]
    options = [{"name": subcommand, "type": 1, "options": options}] if subcommand else options
    return {"id": registered["id"], "name": name, "type": 1, "options": options, "resolved": resolved}


def _value(discord, user, option, value, resolved):
    if option["type"] == CHANNEL_OPTION:
        assert value.type in option["channel_types"]
        resolved["channels"][str(value.id)] = value.payload() | {"permissions": str(value.permissions(user).value)}
        return str(value.id)
    if option["type"] == ATTACHMENT_OPTION:
        attachment = discord.upload(*value)
        resolved["attachments"][attachment["id"]] = attachment
        return attachment["id"]
    assert not option.get("choices") or value in [choice["value"] for choice in option["choices"]]
    return value
