# frozen_string_literal: true

module Lab
  # Prints the demo, with colour on a terminal only.
  class DemoPrinter
    BOLD = 1
    GREEN = 32
    CYAN = 36

    def initialize
      $stdout.sync = true
      @colour = $stdout.tty? && ENV.fetch('NO_COLOR', '').empty?
      @steps = 0
    end

    def step(title)
      puts '', paint(BOLD, "#{@steps += 1}. #{title}")
    end

    def say(text)
      puts "   #{abbreviate(text)}"
    end

    def command(line)
      say paint(CYAN, "$ #{line}")
    end

    def quote(text)
      text.each_line(chomp: true) { |line| say "  #{line}" }
    end

    def result(text)
      say paint(GREEN, "✓ #{text}")
    end

    private

    def abbreviate(text)
      text.gsub(/(sha256:\h{12})\h{52}/, '\1…')
    end

    def paint(code, text)
      @colour ? "\e[#{code}m#{text}\e[0m" : text
    end
  end
end
