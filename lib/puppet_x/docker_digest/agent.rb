# frozen_string_literal: true

require_relative 'child_transport'
require_relative 'client'
require_relative 'deadline'
require_relative 'launcher'
require_relative 'resident'
require_relative 'transcript'

module PuppetX
  module DockerDigest
    # The agent as the fact and the type see it: the resident one, or else a child process. It is reached on first use,
    # and again where it has died or been upgraded.
    class Agent
      # The agent bounds its own waits. These only catch one that has stopped working.
      SECONDS = { 'hello' => 30, 'instances' => 300, 'plan' => 600, 'prefetch' => 600, 'apply' => 3600,
                  'plan_copy' => 600, 'apply_copy' => 6 * 3600, 'finish' => ChildProcess::FINISH_SECONDS }.freeze
      # These come before the catalog that upgrades the agent, so they cannot demand the upgrade.
      BEFORE_CATALOG = %w[facts resolve].freeze

      # One for the whole process, so that a Puppet run starts one JVM.
      def self.shared
        @shared ||= new.tap { |agent| at_exit { agent.close } }
      end

      def initialize(seconds = {})
        @seconds = SECONDS.merge(seconds)
      end

      # `within` bounds the whole request, the agent's start included.
      def request(operation, fields = {}, within = nil)
        deadline = Deadline.new(within || @seconds.fetch(operation))
        request = { 'op' => operation }.merge(fields)
        begin
          call(request, deadline)
        rescue Hangup
          # An earlier resource may have restarted it. Every operation is safe to repeat.
          call(request, deadline)
        end
      end

      def start(within)
        client(Deadline.new(within))
      end

      # Whether a request would be answered without starting a JVM.
      def resident?
        forget_inherited
        @client = resident unless @client&.open?
        @resident
      end

      def close
        forget_inherited
        @client&.close
        @client = @no_greeting = nil
      end

      private

      def call(request, deadline)
        connection = client(deadline)
        connection.require_current unless BEFORE_CATALOG.include?(request['op'])
        connection.call(request, deadline)
      end

      def client(deadline)
        return @client if resident?

        path = Launcher.find
        identity = Launcher.identity(path)
        close unless identity == @identity
        @identity = identity
        raise @no_greeting if @no_greeting

        @client = connect(path, deadline) unless @client&.open?
        @client
      end

      def resident
        client = Resident.client(new_transcript) { |why| debug("docker-digest: #{why}") }
        @resident = !client.nil?
        client
      end

      def new_transcript
        Transcript.new { |line| debug("docker-digest: #{line}") }
      end

      def connect(path, deadline)
        transcript = new_transcript
        client = Client.new(ChildTransport.new(path, transcript), transcript, @seconds.fetch('finish'))
        client.greet([deadline, Deadline.new(@seconds.fetch('hello'))].min_by(&:remaining))
        client
      rescue Error => e
        client&.kill
        # Otherwise every resource would wait as long again.
        @no_greeting = e if e.kind == 'timeout'
        raise
      end

      # A daemonised Puppet forks for each run. The parent's agent is not the fork's to use or to stop.
      def forget_inherited
        return if @owner == Process.pid

        @client&.release
        @client = @no_greeting = nil
        @owner = Process.pid
      end

      # Facter also runs without Puppet.
      def debug(message)
        (defined?(::Puppet.debug) ? ::Puppet : ::Facter).debug(message)
      end
    end
  end
end
