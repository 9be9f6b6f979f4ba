# Writes a line of JSON for each example that RSpec runs. A later line replaces one of its key.
module GitForge
  class Report
    def initialize(folder)
      now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
      @file = File.open(File.join(folder, format("rspec-%024d-%d.jsonl", now, Process.pid)), "a")
      @file.sync = true
      @root = Dir.pwd
    end

    def add(key, path, titles, state, message = "")
      file = quoted(File.expand_path(path, @root))
      names = titles.map { |title| quoted(title) }.join(",")
      @file.write(%({"key":#{quoted(key)},"file":#{file},"titles":[#{names}],"state":"#{state}","message":#{quoted(message[0, 2000])}}\n))
    end

    def add_example(example, state, message = "")
      groups = example.example_group.parent_groups.reverse.map(&:description)
      # An example with no title is given one as it runs, from the values that it compares.
      title = example.metadata[:description_args].join(" ")
      add(example.id, example.metadata[:rerun_file_path], (groups + [title]).reject(&:empty?), state, message)
    end

    private

    # Loading the json gem before Bundler could pick a version that the project does not want.
    def quoted(text)
      readable = text.to_s.dup.force_encoding("UTF-8").scrub
      '"' + readable.gsub(/["\\\x00-\x1f]/) { |character| format('\u%04x', character.ord) } + '"'
    end
  end

  def self.explain(error)
    "#{error.class}: #{error.message}"
  end

  module Reporter
    def example_started(example)
      REPORT.add_example(example, "failed", "it did not finish") if equal?(RSpec.configuration.reporter)
      super
    end

    def example_finished(example)
      result = example.execution_result
      if equal?(RSpec.configuration.reporter)
        state = result.status == :pending ? "skipped" : result.status.to_s
        REPORT.add_example(example, state, result.exception ? GitForge.explain(result.exception) : "")
      end
      super
    end

    def fail_fast_limit_met?
      false
    end
  end

  module Loading
    # After an error here RSpec would run nothing. It still exits as a failure.
    def load_spec_files
      could_start = !RSpec.world.wants_to_quit
      super
      RSpec.world.wants_to_quit = false if could_start
    end

    def load(path, *)
      super
    rescue StandardError, ScriptError => error
      REPORT.add(path, path, [], "not loaded", GitForge.explain(error))
      raise
    end
  end

  if (folder = ENV.delete("GIT_FORGE_REPORTS"))
    REPORT = Report.new(folder)
    RSpec::Core::Reporter.prepend(Reporter)
    RSpec::Core::Configuration.prepend(Loading)
  end
end
