# frozen_string_literal: true

require 'json'
require_relative 'child_process'
require_relative 'error'

module PuppetX
  module DockerDigest
    # One connection to the agent, `docker-digest`, over a ChildTransport or a SocketTransport. See docs/protocol.md.
    class Client
      PROTOCOL = 2
      # The requests that can restart containers. `plan` is one, because it resumes an update that an earlier run left
      # unfinished.
      UPDATING = %w[plan apply].freeze

      def initialize(transport, stderr_log, finish_seconds = ChildProcess::FINISH_SECONDS)
        @finish_seconds = finish_seconds
        @transport = transport
        @stderr_log = stderr_log
        @open = true
      end

      def open?
        @open
      end

      # An agent that rejects the current protocol may accept protocol 1, which is enough for facts and compiling.
      def hello(deadline, fields = {})
        request = { 'op' => 'hello' }.merge(fields)
        @hello = call(request.merge('protocol' => PROTOCOL), deadline)
      rescue RequestFailed
        @hello = call(request.merge('protocol' => 1), deadline)
      end

      def require_current_protocol
        return if @hello['protocol'] == PROTOCOL

        raise Error, "docker-digest #{@hello['version']} does not support protocol #{PROTOCOL}; " \
                     "upgrade the agent to the module's version"
      end

      def call(request, deadline)
        line = encode(request)
        reply = closing_on_failure(request['op']) { decode(@transport.exchange(line, deadline)) }
        error = reply['error']
        raise RequestFailed.new(error['message'], kind: error['kind'] || 'agent') if error.is_a?(Hash)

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

      # After an interruption of any kind, a late reply would be mistaken for the answer to the next request.
      def closing_on_failure(operation)
        reply = yield
      rescue Error
        @transport.stop(@finish_seconds) if operation == 'apply'
        kill
        raise
      ensure
        interrupt(operation) if open? && !reply
      end

      # Puppet was signalled, or its run timed out. The client is closed first, so that a second signal does not kill
      # the agent in the middle of an update.
      def interrupt(operation)
        return kill unless UPDATING.include?(operation)

        @open = false
        @transport.stop(@finish_seconds)
        @transport.release
      end

      def encode(request)
        fields = [request['resource'], request['copy'], *request['resources']].compact.flat_map(&:to_a)
        fields.each { |name, value| @stderr_log.redact(value.to_s) if name.end_with?('password') }
        JSON.generate(request)
      end

      def decode(line)
        reply = parse(line.dup.force_encoding(Encoding::UTF_8).scrub)
        return reply if reply.is_a?(Hash)

        raise Error, "docker-digest answered with something other than a JSON object: #{@stderr_log.printable(line)}"
      end

      def parse(text)
        JSON.parse(text)
      rescue JSON::ParserError
        nil
      end
    end
  end
end
