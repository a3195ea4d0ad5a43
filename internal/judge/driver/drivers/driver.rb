# A conformance driver for Ruby: idkit check --driver 'ruby driver.rb'
# It answers each line of JSON on standard input with one on standard output.
require "json"

module Driver
  REPLIES = $stdout.dup
  $stdout.reopen($stderr) # what the library prints must not mix with the replies
  SEED = "".b

  # SecureRandom draws from Random.urandom. The suite's bytes replace the next ones.
  Random.singleton_class.prepend(Module.new do
    def urandom(size)
      chosen = SEED.slice!(0, size)
      chosen + super(size - chosen.size)
    end
  end)

  if ENV["IDKIT_TWIN"]
    # Each such process has the same process ID and the same seeds in Random.
    srand(1)
    Random.prepend(Module.new { define_method(:initialize) { |seed = 1| super(seed) } })
    Process.singleton_class.prepend(Module.new { define_method(:pid) { 1 } })
  end

  GEMS = Gem.loaded_specs.keys # those that are there without the library

  class << self
    attr_accessor :next_id, :parser

    def hello(_request)
      ops = ["generate", "entropy", "threads", "versions", ("parse" if parser), ("fork" if Process.respond_to?(:fork))]
      { ops: ops.compact, takes_node: {{takes_node}} }
    end

    def versions(_request)
      gems = (Gem.loaded_specs.keys - GEMS).map { |name| "#{name} #{Gem.loaded_specs[name].version}" }
      { versions: gems + ["Ruby #{RUBY_VERSION}"] }
    end

    def entropy(request)
      SEED.replace([request["hex"]].pack("H*"))
      {}
    end

    def generate(request)
      ids = []
      ids << next_id.call.to_s while ids.size < request["count"]
      { ids: ids }
    rescue StandardError => e
      { ids: ids, error: e.inspect }
    end

    def parse(request)
      value = parser.call(request["text"])
      return { error: "gives #{value.inspect}" } unless value
      return { hex: value.unpack1("H*") } if value.is_a?(String) && value.encoding == Encoding::BINARY

      { text: value == true ? request["text"] : value.to_s }
    end

    def fork(request)
      reader, writer = IO.pipe
      pid = Process.fork do
        writer.write(JSON.generate(generate(request)[:ids]))
        exit!(0)
      end
      writer.close
      generate(request).merge(child_ids: JSON.parse(reader.read)).tap { Process.wait(pid) }
    end

    def threads(request)
      lock = Mutex.new
      steps = 0
      step = -> { lock.synchronize { steps += 1 } }
      # Ruby may switch threads when a method returns, but seldom does. Switching
      # there often shows a race in one run instead of in thousands.
      dice = Random.new
      switch = TracePoint.new(:return, :c_return) { Thread.pass if dice.rand < 0.1 }
      switch.enable
      workers = Array.new(request["threads"]) do
        Thread.new do
          Array.new(request["count"]) do
            { start: step.call, id: next_id.call.to_s, end: step.call }
          rescue StandardError
            nil
          end
        end
      end
      { calls: workers.flat_map(&:value).compact }
    ensure
      switch.disable
    end

    def serve
      $stdin.each_line do |line|
        request = JSON.parse(line)
        reply = begin
          JSON.generate(public_send(request["op"], request))
        rescue StandardError => e
          JSON.generate(error: e.inspect.scrub)
        end
        REPLIES.puts(reply)
        REPLIES.flush
      end
    end
  end
end

def node() Integer(ENV.fetch("IDKIT_NODE", 1)) end
{{setup}}
Driver.next_id = -> { {{next}} }
Driver.parser = ->(text) { {{parse}} }

Driver.serve
