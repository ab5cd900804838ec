# frozen_string_literal: true

require_relative 'child_transport'
require_relative 'client'
require_relative 'deadline'
require_relative 'launcher'
require_relative 'resident'
require_relative 'stderr_log'

module PuppetX
  module DockerDigest
    # The connection from the fact and the types to the agent, which is the `docker-digest` program. It goes to the
    # resident agent (`docker-digest serve`) if one runs, or else to a child process. It is opened on first use, and
    # again if the agent has exited or been upgraded.
    class Agent
      # The agent has timeouts of its own. These only catch an agent that hangs.
      SECONDS = { 'hello' => 30, 'instances' => 300, 'plan' => 600, 'prefetch' => 600, 'apply' => 3600,
                  'plan_copy' => 600, 'apply_copy' => 6 * 3600, 'finish' => ChildProcess::FINISH_SECONDS }.freeze
      # These requests come before the catalog that upgrades the agent, so they must work with an old agent that has
      # only version 1 of the protocol (docs/protocol.md).
      BEFORE_CATALOG = %w[facts resolve].freeze

      # One instance for the whole process, so that a Puppet run starts one JVM.
      def self.shared
        @shared ||= new.tap { |agent| at_exit { agent.close } }
      end

      def initialize(seconds = {})
        @seconds = SECONDS.merge(seconds)
      end

      # `within` limits the whole request, including the agent's start.
      def request(operation, fields = {}, within = nil)
        deadline = Deadline.new(within || @seconds.fetch(operation))
        request = { 'op' => operation }.merge(fields)
        begin
          call(request, deadline)
        rescue ConnectionClosed
          # An earlier resource may have restarted the resident agent. Every operation is safe to repeat.
          call(request, deadline)
        end
      end

      def start(within)
        client(Deadline.new(within))
      end

      # Whether a request would be answered without starting a JVM.
      def resident?
        release_if_forked
        @client = connect_to_resident unless @client&.open?
        @resident
      end

      def close
        release_if_forked
        @client&.close
        @client = @hello_timeout = nil
      end

      private

      def call(request, deadline)
        connection = client(deadline)
        connection.require_current_protocol unless BEFORE_CATALOG.include?(request['op'])
        connection.call(request, deadline)
      end

      def client(deadline)
        return @client if resident?

        path = Launcher.find
        identity = Launcher.identity(path)
        close unless identity == @identity
        @identity = identity
        raise @hello_timeout if @hello_timeout

        @client = start_child(path, deadline) unless @client&.open?
        @client
      end

      def connect_to_resident
        client = Resident.client(new_stderr_log) { |reason| debug("docker-digest: #{reason}") }
        @resident = !client.nil?
        client
      end

      def new_stderr_log
        StderrLog.new { |line| debug("docker-digest: #{line}") }
      end

      def start_child(path, deadline)
        stderr_log = new_stderr_log
        client = Client.new(ChildTransport.new(path, stderr_log), stderr_log, @seconds.fetch('finish'))
        client.hello([deadline, Deadline.new(@seconds.fetch('hello'))].min_by(&:remaining))
        client
      rescue Error => e
        client&.kill
        # Remembered, or every resource would wait for the same timeout.
        @hello_timeout = e if e.kind == 'timeout'
        raise
      end

      # The Puppet daemon forks for each run. A fork must neither use nor stop its parent's agent.
      def release_if_forked
        return if @pid == Process.pid

        @client&.release
        @client = @hello_timeout = nil
        @pid = Process.pid
      end

      # Facter also runs without Puppet.
      def debug(message)
        (defined?(::Puppet.debug) ? ::Puppet : ::Facter).debug(message)
      end
    end
  end
end
