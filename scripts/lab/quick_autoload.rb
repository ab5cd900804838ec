# frozen_string_literal: true

require_relative 'compiled_ruby'

# Puppet's autoloader adds each file to $LOADED_FEATURES and then loads it. Ruby 3.1 answers every such edit by
# resolving the real path of all features anew, which is a third of a Puppet run in the lab. It keeps its index where
# `require` adds the feature, so this has `require` add it, with nothing for a body.
module QuickAutoload
  EMPTY = RubyVM::InstructionSequence.compile('')

  def <<(file)
    Thread.current[:only_noted] = file
    require file
    self
  ensure
    Thread.current[:only_noted] = nil
  end

  # Ruby asks this hook for a file's compiled code, and compiles the file itself where it gets nil.
  RubyVM::InstructionSequence.define_singleton_method(:load_iseq) do |file|
    Thread.current[:only_noted] ? EMPTY : CompiledRuby.of(file)
  end
  $LOADED_FEATURES.singleton_class.prepend(self)
end
