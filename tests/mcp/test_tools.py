import asyncio

from mcp import Client, StdioServerParameters

from tests.loopback import html, prose
from tests.projects import COMMAND, add_documents

MANUAL = html("Kites", text=f'{prose(1)}<h2 id="nests">Nests</h2><p>Kites line them with laundry. {prose(2)}')
LONG_TEXT = "Owls & hawks hunt <mice>. " + " ".join(f"Feather {number} is brown." for number in range(1500))


def test_an_assistant_searches_filters_and_reads_a_long_page(new_project, tmp_path):
    pages = [
        {"url": "https://example.org/owls", "title": "Owls", "text": LONG_TEXT, "facets": {"time": ["Night"]}},
        {
            "url": "https://example.org/hawks",
            "title": "Hawks",
            "text": "Hawks hunt.",
            "facets": {"time": ["Day"]},
            "date": "2020-05-01",
        },
    ]
    project = new_project()
    add_documents(project, pages)
    (tmp_path / "kites.html").write_text(MANUAL)
    project.add([tmp_path / "kites.html"], "https://example.org/")
    project.build()

    program, *arguments = [*COMMAND, "mcp", str(project.folder.root)]

    async def converse():
        async with Client(StdioServerParameters(command=program, args=arguments)) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "read_page"]

            found = await client.call_tool("search", {"query": "hunt", "filters": {"time": ["Night"]}})
            [hit] = found.structured_content["hits"]
            assert "Owls & hawks hunt <mice>" in hit["snippet"]
            assert found.structured_content["facets"]["time"] == {"Day": 1, "Night": 1}

            first = (await client.call_tool("read_page", {"url": hit["url"]})).structured_content
            rest = await client.call_tool("read_page", {"url": hit["url"], "start": first["next_start"]})
            assert first["text"] + rest.structured_content["text"] == LONG_TEXT
            assert rest.structured_content["next_start"] is None

            [hit] = (await client.call_tool("search", {"query": "laundry"})).structured_content["hits"]
            passage = (await client.call_tool("read_page", {"url": hit["link"]})).structured_content
            assert hit["section"][-1] == passage["section"][-1] == "Nests"
            assert passage["text"].startswith("Nests\nKites line")

            for request, titles in [
                ({"since": "2020", "order": "newest"}, ["Hawks"]),
                ({"sort": "-title"}, ["Owls", "Hawks"]),
                ({"filters": {"-time": ["Day"]}}, ["Owls"]),
                ({"filters": {"time": "Day", "year": 2020}}, ["Hawks"]),
            ]:
                found = (await client.call_tool("search", {"query": "hunt", **request})).structured_content
                assert [hit["title"] for hit in found["hits"]] == titles

            for tool, request, cause in [
                ("read_page", {"url": "https://example.org/absent"}, "not among"),
                ("search", {"query": "a" * 5000}, "1,024"),
                ("search", {"query": "hunt", "sorted": "title"}, "no argument 'sorted'"),
            ]:
                refusal = await client.call_tool(tool, request)
                assert refusal.is_error
                assert cause in refusal.content[0].text

    asyncio.run(converse())
