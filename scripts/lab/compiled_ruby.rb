# frozen_string_literal: true

# Compiling Puppet's source is a third of each run in the lab, so the first run caches the result for later runs.
# The cache is deleted with the lab, and those sources never change while a lab runs.
module CompiledRuby
  CACHE = '/run/lab/compiled'
  UNCHANGING = ["#{ENV.fetch('LAB_CACHE')}/", '/usr/lib/', '/usr/share/'].freeze

  def self.of(file)
    return unless file.start_with?(*UNCHANGING) && File.writable?(CACHE)

    stored = "#{CACHE}/#{RUBY_VERSION}#{file.delete_prefix(UNCHANGING.first).tr('/', '%')}"
    return RubyVM::InstructionSequence.load_from_binary(File.binread(stored)) if File.exist?(stored)

    RubyVM::InstructionSequence.compile_file(file).tap do |code|
      draft = "#{stored}.#{Random.new_seed}"
      File.binwrite(draft, code.to_binary)
      File.rename(draft, stored)
    end
  end
end
