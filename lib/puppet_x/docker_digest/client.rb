# frozen_string_literal: true

require 'json'
require_relative 'child_process'
require_relative 'error'

module PuppetX
  module DockerDigest
    # One conversation with the agent, in the protocol of docs/protocol.md, over any transport.
    class Client
      PROTOCOL = 1
      # The module's own version. An older agent rejects the fields that it does not know.
      OLDEST = '0.2.0'
      # `plan` finishes an update that an earlier run left.
      UPDATING = %w[plan apply].freeze

      def initialize(transport, transcript, finish_seconds = ChildProcess::FINISH_SECONDS)
        @finish_seconds = finish_seconds
        @transport = transport
        @transcript = transcript
        @open = true
      end

      def open?
        @open
      end

      def greet(deadline, fields = {})
        reply = call({ 'op' => 'hello', 'protocol' => PROTOCOL }.merge(fields), deadline)
        @version = reply['version']
        return reply if reply['protocol'] == PROTOCOL

        raise Error, "docker-digest #{@version} does not speak protocol #{PROTOCOL}; " \
                     'install matching versions of the agent and the module'
      end

      def require_current
        return unless (numbers(@version) <=> numbers(OLDEST)).negative?

        raise Error, "docker-digest #{@version} is older than this module; upgrade the agent to #{OLDEST} or later"
      end

      def call(request, deadline)
        line = encode(request)
        reply = in_step(request['op']) { decode(@transport.exchange(line, deadline)) }
        error = reply['error']
        raise Refused.new(error['message'], kind: error['kind'] || 'agent') if error.is_a?(Hash)

        reply
      end

      def close
        @transport.close if open?
        @open = false
      end

      def kill
        @transport.kill if open?
        @open = false
      end

      def release
        @transport.release
        @open = false
      end

      private

      def numbers(version)
        version.to_s.split('.').map(&:to_i)
      end

      # After an interruption of any kind, a late reply would be taken for the answer to the next request.
      def in_step(operation)
        reply = yield
      rescue Error
        @transport.stop(@finish_seconds) if operation == 'apply'
        kill
        raise
      ensure
        interrupt(operation) if open? && !reply
      end

      # Puppet was signalled, or its run timed out. The client is closed first, so that a second signal leaves the
      # agent running too.
      def interrupt(operation)
        return kill unless UPDATING.include?(operation)

        @open = false
        @transport.stop(@finish_seconds)
        @transport.release
      end

      def encode(request)
        fields = [request['resource'], request['copy'], *request['resources']].compact.flat_map(&:to_a)
        fields.each { |name, value| @transcript.conceal(value.to_s) if name.end_with?('password') }
        JSON.generate(request)
      end

      def decode(line)
        reply = parse(line.dup.force_encoding(Encoding::UTF_8).scrub)
        return reply if reply.is_a?(Hash)

        raise Error, "docker-digest answered with something other than a JSON object: #{@transcript.printable(line)}"
      end

      def parse(text)
        JSON.parse(text)
      rescue JSON::ParserError
        nil
      end
    end
  end
end
