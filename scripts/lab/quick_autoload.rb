# frozen_string_literal: true

require_relative 'compiled_ruby'

# Puppet's autoloader adds each file to $LOADED_FEATURES and then loads it. After every such edit, Ruby 3.1
# resolves the real path of all features again, which is a third of a Puppet run in the lab. Ruby keeps its index if
# `require` adds the feature, so this calls `require` and gives it empty code for the file.
module QuickAutoload
  EMPTY = RubyVM::InstructionSequence.compile('')

  def <<(file)
    Thread.current[:only_register] = file
    require file
    self
  ensure
    Thread.current[:only_register] = nil
  end

  # Ruby asks this hook for a file's compiled code, and compiles the file itself if it gets nil.
  RubyVM::InstructionSequence.define_singleton_method(:load_iseq) do |file|
    Thread.current[:only_register] ? EMPTY : CompiledRuby.of(file)
  end
  $LOADED_FEATURES.singleton_class.prepend(self)
end
