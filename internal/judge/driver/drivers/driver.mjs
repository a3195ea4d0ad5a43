// A conformance driver for Node.js: idkit check --driver 'node driver.mjs'
// It answers each line of JSON on standard input with one on standard output.
const require = (await import("node:module")).createRequire(`${process.cwd()}/`);
const driver = { frozenAt: null, reads: 0, entropy: [] };
{
  console.log = console.info = console.debug = console.error; // standard output is for replies

  // The suite uses this clock when it cannot set the process's own. A call that
  // reads it 100 times is waiting, so the clock then moves on.
  const realNow = Date.now;
  Date.now = () => {
    if (driver.frozenAt === null) return realNow();
    if (++driver.reads > 100) driver.frozenAt += Math.ceil((driver.reads - 100) / 100);
    return driver.frozenAt;
  };
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, child) => Reflect.construct(target, args.length ? args : [Date.now()], child),
  });

  // The suite's bytes replace the next random ones.
  const overwrite = (view) => {
    if (!driver.entropy.length || !ArrayBuffer.isView(view)) return view;
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(driver.entropy.splice(0, view.byteLength));
    return view;
  };
  const crypto = require("node:crypto");
  for (const [owner, name] of [[crypto.webcrypto, "getRandomValues"], [crypto, "randomBytes"], [crypto, "randomFillSync"]]) {
    const real = owner[name].bind(owner);
    owner[name] = (...args) => overwrite(real(...args));
  }
  require("node:module").syncBuiltinESMExports();
  let realRandom = Math.random;
  if (process.env.IDKIT_TWIN) {
    // Each such process has the same process ID and the same Math.random.
    let state = 1;
    realRandom = () => (state = (state * 48271) % 2147483647) / 2147483647;
    Object.defineProperty(process, "pid", { value: 1 });
  }
  Math.random = () => (driver.entropy.length ? overwrite(new Uint32Array(1))[0] / 2 ** 32 : realRandom());
}

const node = Number(process.env.IDKIT_NODE ?? 1);
{{setup}};
driver.next = () => ({{next}});
driver.parse = (text) => ({{parse}});

{
  const describe = (value, text) => {
    if (value === false || value == null) return { error: `gives ${value}` };
    if (value instanceof Uint8Array) return { hex: Buffer.from(value).toString("hex") };
    return { text: value === true ? text : String(value) };
  };
  const handlers = {
    hello: ({ outside_clock }) => ({
      ops: ["generate", "entropy", "versions", ...(driver.parse ? ["parse"] : []), ...(outside_clock ? [] : ["clock"])],
      takes_node: {{takes_node}},
    }),
    versions() {
      const fs = require("node:fs");
      const versions = "{{packages}}".split(" ").flatMap((name) => {
        const files = (require.resolve.paths(name) ?? []).map((folder) => `${folder}/${name}/package.json`);
        return files.filter(fs.existsSync).slice(0, 1).map((file) => JSON.parse(fs.readFileSync(file)));
      }).map(({ name, version }) => `${name} ${version}`);
      return { versions: [...versions, `Node.js ${process.version}`] };
    },
    clock({ unix_ms }) {
      driver.frozenAt = unix_ms;
      return {};
    },
    entropy({ hex }) {
      driver.entropy = [...Buffer.from(hex, "hex")];
      return {};
    },
    async generate({ count }) {
      const reply = { ids: [] };
      try {
        while (reply.ids.length < count) {
          driver.reads = 0;
          const id = driver.next();
          reply.ids.push(String(id instanceof Promise ? await id : id));
        }
      } catch (error) {
        reply.error = String(error);
      }
      return { ...reply, unix_ms: driver.frozenAt };
    },
    parse: async ({ text }) => describe(await driver.parse(text), text),
  };

  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let reply;
    try {
      reply = await handlers[request.op](request);
    } catch (error) {
      reply = { error: String(error) };
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  }
}
