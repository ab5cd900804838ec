# frozen_string_literal: true

require_relative 'child_transport'
require_relative 'client'
require_relative 'deadline'
require_relative 'launcher'
require_relative 'transcript'

module PuppetX
  module DockerDigest
    # The agent as the fact and the type see it: started on first use, and again where it has died or been upgraded.
    class Agent
      # The agent bounds its own waits. These only catch one that has stopped working.
      SECONDS = { 'hello' => 30, 'instances' => 300, 'plan' => 600, 'prefetch' => 600, 'apply' => 3600 }.freeze

      # One for the whole process, so that a Puppet run starts one JVM.
      def self.shared
        @shared ||= new.tap { |agent| at_exit { agent.close } }
      end

      def initialize(seconds = SECONDS)
        @seconds = seconds
      end

      # `within` bounds the whole request, the agent's start included.
      def request(operation, fields = {}, within = nil)
        deadline = Deadline.new(within || @seconds.fetch(operation))
        client(deadline).call({ 'op' => operation }.merge(fields), deadline)
      end

      def close
        forget_inherited
        @client&.close
        @client = @no_greeting = nil
      end

      private

      def client(deadline)
        forget_inherited
        path = Launcher.find
        identity = Launcher.identity(path)
        close unless identity == @identity
        @identity = identity
        raise @no_greeting if @no_greeting

        @client = connect(path, deadline) unless @client&.open?
        @client
      end

      def connect(path, deadline)
        transcript = Transcript.new { |line| debug("docker-digest: #{line}") }
        client = Client.new(ChildTransport.new(path, transcript), transcript)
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
