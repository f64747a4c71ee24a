"""A folder, a tar, a zip and a distant bucket: python sources.py DATA [NAME...]"""

import asyncio
import os
import re
import shutil
import sys
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path

from timing import CORES, FEW, copies, seasift_run, steady

from s3_server import S3Server, free_ports  # isort: skip

DELAY = 0.03
REQUEST = re.compile(rb"(GET|PUT|POST|HEAD|DELETE) /")


def delaying_proxy(target):
    """A port that passes on to `target`, holding each request back by DELAY."""

    async def relay(reader, writer):
        with suppress(OSError):
            while chunk := await reader.read(1 << 20):
                if REQUEST.match(chunk):
                    await asyncio.sleep(DELAY)
                writer.write(chunk)
                await writer.drain()
        writer.close()

    async def connected(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", target, limit=1 << 20)
        await asyncio.gather(relay(from_client, to_server), relay(from_server, to_client))

    async def serve():
        server = await asyncio.start_server(connected, "127.0.0.1", port, limit=1 << 20)
        await server.serve_forever()

    (port,) = free_ports(1)
    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    return port


def main(data, *names):
    frames, count = sorted(Path(data).glob("survey/towed/*/*.JPG")), 600 * CORES
    with tempfile.TemporaryDirectory() as folder, S3Server() as server:
        port = delaying_proxy(server.ports["s3.port"])
        os.environ |= server.environment | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}
        server.fs.mkdir("bench")
        folders = [copies(frames, n, Path(folder, str(n))) for n in (FEW, count)]
        # In a tar, a link would stand in for its frame.
        folders = [shutil.copytree(path, path.with_suffix(".copy")) for path in folders]
        for path in folders:
            server.fs.put(str(path), f"bench/{path.name}", recursive=True, batch_size=8)
        buckets = [f"s3://bench/{path.name}" for path in folders]

        def archives(kind):
            return (shutil.make_archive(str(path), kind, path) for path in folders)

        def to_bucket(source, _):
            return seasift_run()(source, f"s3://bench/{uuid.uuid4().hex}")

        cases = {
            "folder": (seasift_run(), folders),
            "tar": (seasift_run(), archives("tar")),
            "zip": (seasift_run(), archives("zip")),
            "from S3": (seasift_run(), buckets),
            "S3 to S3": (to_bucket, buckets),
        }
        rates = {}
        for name in dict.fromkeys(["folder", *(names or cases)]):
            command, sources = cases[name]
            rates[name] = steady(command, *sources, count)[0]
            share = rates[name] / rates["folder"]
            print(f"{name:10} {rates[name]:6.1f} frames/s {share:5.0%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
