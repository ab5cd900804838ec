# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # A request that got no usable answer.
    class Error < StandardError
      # One of the agent's own kinds, `timeout`, or `agent` where the agent itself is broken.
      attr_reader :kind

      def initialize(message, kind: 'agent')
        super(message)
        @kind = kind
      end
    end

    # The agent or its Java is missing, which is normal on a new host.
    class NotInstalled < Error; end

    # The resident agent has gone, as it does when it is restarted.
    class Hangup < Error; end

    # The agent answered with an error, and keeps serving.
    class Refused < Error; end
  end
end
