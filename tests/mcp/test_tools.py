import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from gleanery.project import Project

COMMAND = str(Path(sys.executable).with_name("gleanery"))
LONG_TEXT = "Owls & hawks hunt <mice>. " + " ".join(f"Feather {number} is brown." for number in range(1500))


def test_an_assistant_searches_filters_and_reads_a_long_page(tmp_path):
    pages = [
        {"url": "https://example.org/owls", "title": "Owls", "text": LONG_TEXT, "facets": {"time": ["Night"]}},
        {
            "url": "https://example.org/hawks",
            "title": "Hawks",
            "text": "Hawks hunt.",
            "facets": {"time": ["Day"]},
        },
    ]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    project = Project.init(tmp_path / "engine")
    project.add([tmp_path / "pages.jsonl"])
    project.build()

    async def converse():
        async with Client(StdioServerParameters(command=COMMAND, args=["mcp", str(tmp_path / "engine")])) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "read_page"]

            found = await client.call_tool("search", {"query": "hunt", "filters": {"time": ["Night"]}})
            [hit] = found.structured_content["hits"]
            assert "Owls & hawks hunt <mice>" in hit["snippet"]
            assert found.structured_content["facets"]["time"] == {"Day": 1, "Night": 1}

            first = (await client.call_tool("read_page", {"url": hit["url"]})).structured_content
            rest = await client.call_tool("read_page", {"url": hit["url"], "start": first["next_start"]})
            assert first["text"] + rest.structured_content["text"] == LONG_TEXT
            assert rest.structured_content["next_start"] is None

            for tool, arguments, cause in [
                ("read_page", {"url": "https://example.org/absent"}, "not among"),
                ("search", {"query": "a" * 5000}, "1,024"),
            ]:
                refusal = await client.call_tool(tool, arguments)
                assert refusal.is_error
                assert cause in refusal.content[0].text

    asyncio.run(converse())
