# frozen_string_literal: true

require 'json'
require_relative 'error'

module PuppetX
  module DockerDigest
    # Turns a task's parameters into the arguments of `docker-digest`. Bolt checks their types, but a task also runs
    # without Bolt, and a mistyped name must not turn the sync of one image into a sync of all images.
    class TaskParameters
      NAMES = {
        'check' => %w[images offline],
        'sync' => %w[images containers services restart local_tags offline now reason],
        'rollback' => %w[image to reason],
        'unquarantine' => %w[image reason],
        'freeze' => %w[images until reason],
        'unfreeze' => %w[images reason],
        'approve' => %w[image digest reason]
      }.freeze
      REPEATED_FLAGS = { 'containers' => '--container', 'services' => '--service', 'local_tags' => '--tag' }.freeze
      NOOP_FLAGS = { 'check' => [], 'sync' => ['--dry-run'], 'rollback' => ['--dry-run'] }.freeze
      REQUIRED = {
        'image' => 'a reference, such as "nginx:1.27"',
        'until' => 'a date or a duration, such as "2027-01-05" or "3d"'
      }.freeze

      def initialize(command, input)
        @command = command
        @names = NAMES.fetch(command)
        @given = parse(input).compact
      end

      def arguments
        unknown = @given.keys.grep_v(/\A_/) - @names
        invalid("#{@command} has no parameter #{unknown.first}; it has #{@names.join(', ')}") unless unknown.empty?

        [*flags, *noop_flags, '--', *list('images'), *text('image'), *text('digest')]
      end

      private

      def parse(input)
        given = JSON.parse(input.dup.force_encoding(Encoding::UTF_8).scrub)
        given.is_a?(Hash) ? given : raise(JSON::ParserError)
      rescue JSON::ParserError
        invalid('the parameters must be one JSON object on standard input, such as {}')
      end

      def flags
        [*REPEATED_FLAGS.flat_map { |name, flag| list(name).map { |value| "#{flag}=#{value}" } },
         *%w[to until reason].select { |name| text(name) }.map { |name| "--#{name}=#{text(name)}" },
         *%w[restart offline now].select { |name| on?(name) }.map { |name| "--#{name}" }]
      end

      def noop_flags
        return [] unless on?('_noop')

        NOOP_FLAGS.fetch(@command) { invalid("#{@command} has no noop mode, so nothing was done") }
      end

      def list(name)
        values = @given.fetch(name) { return [] }
        return values if values.is_a?(Array) && !values.empty? && values.all? { |value| name?(value) }

        invalid("#{name} must be an array of one or more names")
      end

      def text(name)
        return unless @given.key?(name) || (REQUIRED.key?(name) && @names.include?(name))

        name?(@given[name]) ? @given[name] : invalid("#{name} must be #{REQUIRED.fetch(name, 'a non-empty string')}")
      end

      def on?(name)
        value = @given.fetch(name, false)
        [true, false].include?(value) ? value : invalid("#{name} must be true or false")
      end

      def name?(value)
        value.is_a?(String) && value.match?(/\A[^\0]+\z/)
      end

      def invalid(message)
        raise Error.new(message, kind: 'invalid_parameters')
      end
    end
  end
end
