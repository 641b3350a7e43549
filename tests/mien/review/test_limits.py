"""The sizes in docs/limits.md that the review page takes."""

from tests.support.review import add_reply


async def test_a_note(database, client):
    page, note = f"/replies/{await add_reply(database)}", "🐐" * 10_000
    assert (await client.post(page, data={"note": note})).status_code == 200
    assert (await client.post(page, data={"note": note * 100})).status_code == 413
    assert (await client.get("/export.jsonl?show=noted")).json()["note"] == note


async def test_a_search(client):
    answers = [await client.get("/", params={"search": "x" * length}) for length in (500, 501, 50_000)]
    assert [each.status_code for each in answers] == [200, 400, 400]
