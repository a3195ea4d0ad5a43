// A conformance driver for Java: javac Driver.java && idkit check --driver 'java Driver'
// It answers each line of JSON on standard input with one on standard output.
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.security.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarFile;
import java.util.regex.*;
{{imports}}

public class Driver {
    interface Parser { Object parse(String text) throws Exception; }

    static Callable<Object> next;
    static Parser parser;
    static final Queue<Byte> seed = new ConcurrentLinkedQueue<>();

    static void setUp() throws Exception {
        final int node = Integer.parseInt(System.getenv().getOrDefault("IDKIT_NODE", "1"));
        {{setup}};
        Driver.next = () -> {{next}};
        Driver.parser = text -> {{parse}};
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream replies = System.out;
        System.setOut(System.err); // what the library prints must not mix with the replies
        Seeded.install();
        setUp();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            String reply;
            try {
                reply = answer(request);
            } catch (Exception error) {
                reply = "\"error\":" + quote(error);
            }
            replies.println("{" + reply + "}");
            replies.flush();
        }
        System.exit(0);
    }

    /** Returns the members of the reply. */
    static String answer(String request) throws Exception {
        switch (member(request, "op")) {
            case "hello":
                return "\"takes_node\":{{takes_node}},\"ops\":[\"generate\",\"entropy\",\"threads\",\"hammer\",\"versions\""
                    + (parser == null ? "]" : ",\"parse\"]");
            case "versions":
                return versions();
            case "hammer":
                return hammer(Integer.parseInt(member(request, "threads")), Integer.parseInt(member(request, "count")));
            case "entropy":
                String hex = member(request, "hex");
                seed.clear();
                for (int i = 0; i < hex.length(); i += 2) seed.add((byte) Integer.parseInt(hex.substring(i, i + 2), 16));
                return "";
            case "generate":
                return generate(Integer.parseInt(member(request, "count")));
            case "threads":
                return threads(Integer.parseInt(member(request, "threads")), Integer.parseInt(member(request, "count")));
            default:
                return parse(member(request, "text"));
        }
    }

    static String generate(int count) {
        List<String> ids = new ArrayList<>();
        try {
            while (ids.size() < count) ids.add(quote(next.call()));
        } catch (Exception error) {
            return "\"ids\":" + ids + ",\"error\":" + quote(error);
        }
        return "\"ids\":" + ids;
    }

    static String threads(int threads, int count) throws Exception {
        Queue<String> calls = new ConcurrentLinkedQueue<>();
        AtomicLong steps = new AtomicLong();
        CyclicBarrier together = new CyclicBarrier(threads);
        Callable<Void> work = () -> {
            together.await();
            for (int i = 0; i < count; i++) {
                long start = steps.incrementAndGet();
                try {
                    Object id = next.call();
                    long end = steps.incrementAndGet();
                    calls.add("{\"start\":" + start + ",\"end\":" + end + ",\"id\":" + quote(id) + "}");
                } catch (Exception refusal) {
                    // A refusal breaks no order.
                }
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        pool.invokeAll(Collections.nCopies(threads, work));
        pool.shutdown();
        return "\"calls\":" + calls;
    }

    /** Calls as fast as it can. The threads share nothing, since that would hide races. */
    static String hammer(int threads, int count) throws Exception {
        CyclicBarrier together = new CyclicBarrier(threads);
        Callable<List<Object>> work = () -> {
            List<Object> mine = new ArrayList<>(count);
            together.await();
            long end = System.nanoTime() + 250_000_000;
            for (int i = 0; i < count && (i % 8 != 0 || System.nanoTime() < end); i++) {
                try {
                    mine.add(next.call());
                } catch (Exception refusal) {
                    // A refusal repeats nothing.
                }
                // On waking, this thread interrupts another, even if they have to share one core.
                if (ThreadLocalRandom.current().nextInt(200) == 0) LockSupport.parkNanos(1000);
            }
            return mine;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        Set<String> seen = new HashSet<>();
        List<String> repeated = new ArrayList<>();
        int made = 0;
        for (Future<List<Object>> ids : pool.invokeAll(Collections.nCopies(threads, work))) {
            for (Object id : ids.get()) {
                if (!seen.add(String.valueOf(id)) && repeated.size() < 3) repeated.add(quote(id));
                made++;
            }
        }
        pool.shutdown();
        return "\"made\":" + made + ",\"repeats\":" + (made - seen.size()) + ",\"ids\":" + repeated;
    }

    /** Names the jars on the class path, with the versions in their manifests. */
    static String versions() throws IOException {
        List<String> versions = new ArrayList<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!path.endsWith(".jar") || !new File(path).isFile()) continue;
            try (JarFile jar = new JarFile(path)) {
                String version = null;
                for (String name : new String[] {"Implementation-Version", "Bundle-Version"}) {
                    if (version == null && jar.getManifest() != null) version = jar.getManifest().getMainAttributes().getValue(name);
                }
                versions.add(quote(new File(path).getCanonicalFile().getName() + (version == null ? "" : " " + version)));
            }
        }
        versions.add(quote("Java " + System.getProperty("java.version")));
        return "\"versions\":" + versions;
    }

    static String parse(String text) throws Exception {
        Object value = parser.parse(text);
        if (value == null || value.equals(false)) return "\"error\":" + quote("gives " + value);
        if (!(value instanceof byte[])) return "\"text\":" + quote(value.equals(true) ? text : value);
        StringBuilder hex = new StringBuilder();
        for (byte b : (byte[]) value) hex.append(String.format("%02x", b));
        return "\"hex\":" + quote(hex);
    }

    /** Reads a string or number from a request. Java has no JSON parser, but Properties reads the same escapes. */
    static String member(String request, String name) throws IOException {
        Matcher found = Pattern.compile("[{,]\"" + name + "\":(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|(\\d+))").matcher(request);
        if (!found.find()) throw new IOException("the request has no " + name);
        if (found.group(2) != null) return found.group(2);
        Properties decoded = new Properties();
        decoded.load(new StringReader("value=." + found.group(1))); // the dot keeps leading spaces
        return decoded.getProperty("value").substring(1);
    }

    static String quote(Object value) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : String.valueOf(value).toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') json.append(String.format("\\u%04x", (int) c));
            else json.append(c);
        }
        return json.append('"').toString();
    }

    /** The default SecureRandom, except that the suite's bytes replace the next random ones. */
    public static class Seeded extends SecureRandomSpi {
        static final SecureRandom real = new SecureRandom();

        static void install() {
            Provider provider = new Provider("Driver", "1", "seeded randomness") {};
            provider.put("SecureRandom.Seeded", Seeded.class.getName());
            Security.insertProviderAt(provider, 1);
        }

        @Override protected void engineNextBytes(byte[] bytes) {
            real.nextBytes(bytes);
            Byte chosen;
            for (int i = 0; i < bytes.length && (chosen = seed.poll()) != null; i++) bytes[i] = chosen;
        }

        @Override protected void engineSetSeed(byte[] bytes) { real.setSeed(bytes); }

        @Override protected byte[] engineGenerateSeed(int size) { return real.generateSeed(size); }
    }
}
