<?php
// A conformance driver for PHP:
//   idkit check --driver 'php -d disable_functions=random_bytes driver.php'
// It answers each line of JSON on standard input with one on standard output.

// What the library prints must not mix with the replies.
ob_start(function (string $text) { fwrite(STDERR, $text); return ''; }, 1);

// PHP 8 lets a script define a function that was disabled. The suite's bytes
// then replace the next random ones.
if (!function_exists('random_bytes')) {
    function random_bytes(int $length): string
    {
        $bytes = substr(Driver::$seed, 0, $length);
        Driver::$seed = substr(Driver::$seed, $length);
        while (strlen($bytes) < $length) {
            $bytes .= pack('J', random_int(PHP_INT_MIN, PHP_INT_MAX));
        }
        return substr($bytes, 0, $length);
    }
}

// Each such process has the same seed in mt_rand.
if (getenv('IDKIT_TWIN')) {
    mt_srand(1);
}

final class Driver
{
    public static $seed = '';
    public static $next;
    public static $parse;

    public static function hello(array $request): array
    {
        return ['takes_node' => {{takes_node}}, 'ops' => array_keys(array_filter([
            'generate' => true,
            'versions' => true,
            'parse' => self::$parse,
            'fork' => function_exists('pcntl_fork'),
            'entropy' => (new ReflectionFunction('random_bytes'))->isUserDefined(),
        ]))];
    }

    public static function versions(array $request): array
    {
        $versions = [];
        $composer = 'Composer\InstalledVersions';
        foreach (explode(' ', strtolower('{{packages}}')) as $name) {
            if (class_exists($composer) && $composer::isInstalled($name)) {
                $versions[] = "$name " . $composer::getPrettyVersion($name);
            }
        }
        return ['versions' => [...$versions, 'PHP ' . PHP_VERSION]];
    }

    public static function entropy(array $request): array
    {
        self::$seed = hex2bin($request['hex']);
        return [];
    }

    public static function generate(array $request): array
    {
        $ids = [];
        try {
            while (count($ids) < $request['count']) {
                $ids[] = (string) (self::$next)();
            }
        } catch (Throwable $error) {
            return ['ids' => $ids, 'error' => $error->getMessage()];
        }
        return ['ids' => $ids];
    }

    public static function parse(array $request): array
    {
        $value = (self::$parse)($request['text']);
        if ($value === false || $value === null) {
            return ['error' => 'gives ' . json_encode($value)];
        }
        return ['text' => $value === true ? $request['text'] : (string) $value];
    }

    public static function fork(array $request): array
    {
        [$reader, $writer] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
        $pid = pcntl_fork();
        $reply = self::generate($request);
        if ($pid === 0) {
            fwrite($writer, json_encode($reply['ids']));
            exit(0);
        }
        fclose($writer);
        $reply['child_ids'] = json_decode(stream_get_contents($reader));
        pcntl_waitpid($pid, $status);
        return $reply;
    }

    public static function serve(): void
    {
        while (($line = fgets(STDIN)) !== false) {
            $request = json_decode($line, true);
            try {
                $reply = [self::class, $request['op']]($request);
            } catch (Throwable $error) {
                $reply = ['error' => $error->getMessage()];
            }
            fwrite(STDOUT, json_encode((object) $reply, JSON_INVALID_UTF8_SUBSTITUTE) . "\n");
        }
    }
}

$node = (int) (getenv('IDKIT_NODE') === false ? 1 : getenv('IDKIT_NODE'));
{{setup}};
Driver::$next = fn () => {{next}};
Driver::$parse = fn (string $text) => {{parse}};

Driver::serve();
