# A conformance driver for Python: idkit check --driver 'python3 driver.py'
# It answers each line of JSON on standard input with one on standard output.
def _driver():
    """Prepare the process before the library is imported, and return the main loop."""
    import itertools, json, os, random, select, sys, threading, time

    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the library prints must not mix with the replies

    if "FAKETIME_TIMESTAMP_FILE" in os.environ:
        # Under libfaketime 0.9.10, time.sleep fails with "Invalid argument".
        time.sleep = lambda seconds: select.select([], [], [], seconds) and None

    if "IDKIT_TWIN" in os.environ:
        # Each such process has the same process ID and the same seeds in module random.
        real_seed = random.Random.seed
        random.Random.seed = lambda self, a=None, version=2: real_seed(self, 1 if a is None else a, version)
        random.seed(1)
        os.getpid = lambda: 1

    seed, real_urandom = bytearray(), os.urandom

    def urandom(size):
        chosen = bytes(seed[:size])
        del seed[:size]
        return chosen + real_urandom(size - len(chosen))

    os.urandom = random._urandom = urandom

    def entropy(request):
        seed[:] = bytes.fromhex(request["hex"])
        return {}

    def generate(request):
        ids = []
        try:
            while len(ids) < request["count"]:
                ids.append(str(_next()))
        except Exception as error:
            return {"ids": ids, "error": repr(error)}
        return {"ids": ids}

    def parse(request):
        value = _parse(request["text"])
        if value is False or value is None:
            return {"error": f"gives {value}"}
        if isinstance(value, (bytes, bytearray)):
            return {"hex": value.hex()}
        return {"text": request["text"] if value is True else str(value)}

    def fork(request):
        reader, writer = os.pipe()
        pid = os.fork()
        reply = generate(request)
        if pid == 0:
            with os.fdopen(writer, "w") as pipe:
                json.dump(reply["ids"], pipe)
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as pipe:
            reply["child_ids"] = json.load(pipe)
        os.waitpid(pid, 0)
        return reply

    def threads(request):
        calls, steps, dice = [], itertools.count(), random.Random()

        # Python may switch threads after any call, but seldom does. A short sleep
        # there shows a race in one run instead of in thousands.
        def switch(_frame, event, _argument):
            if event in ("call", "c_return") and dice.random() < 0.1:
                time.sleep(1e-6)

        def work():
            sys.setprofile(switch)
            for _ in range(request["count"]):
                start = next(steps)
                try:
                    made = _next()
                except Exception:
                    continue
                calls.append({"start": start, "end": next(steps), "id": str(made)})

        workers = [threading.Thread(target=work) for _ in range(request["threads"])]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        return {"calls": calls}

    def versions(_request):
        from importlib import metadata

        providers = getattr(metadata, "packages_distributions", dict)()
        names = {name for module in "{{packages}}".split() for name in providers.get(module, [])}
        return {"versions": [f"{name} {metadata.version(name)}" for name in sorted(names)] + ["Python " + sys.version.split()[0]]}

    def serve():
        handlers = {"generate": generate, "entropy": entropy, "threads": threads, "versions": versions}
        if "_parse" in globals():
            handlers["parse"] = parse
        if hasattr(os, "fork"):
            handlers["fork"] = fork
        greeting = {"ops": list(handlers), "takes_node": json.loads("{{takes_node}}")}
        for line in sys.stdin.buffer:
            request = json.loads(line)
            try:
                reply = greeting if request["op"] == "hello" else handlers[request["op"]](request)
            except Exception as error:
                reply = {"error": repr(error)}
            print(json.dumps(reply), file=replies, flush=True)

    return serve


_serve = _driver()

node = int(__import__("os").environ.get("IDKIT_NODE", 1))
{{setup}}
_next = lambda: ({{next}})
_parse = lambda text: ({{parse}})

_serve()
