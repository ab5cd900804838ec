# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # A request to the agent, `docker-digest`, that got no usable answer.
    class Error < StandardError
      # A kind from docs/errors.md, such as `timeout`, or `agent` if the agent itself is broken.
      attr_reader :kind

      def initialize(message, kind: 'agent')
        super(message)
        @kind = kind
      end
    end

    # The agent or its Java is missing, which is normal on a new host.
    class NotInstalled < Error; end

    # The resident agent (`docker-digest serve`) closed the connection, for example because it was restarted.
    class ConnectionClosed < Error; end

    # The agent answered with an error, and keeps serving.
    class RequestFailed < Error; end
  end
end
