# frozen_string_literal: true

require_relative 'deadline'
require_relative 'launcher'

module PuppetX
  module DockerDigest
    # A process of the agent, `docker-digest`. It has its own process group, so a signal to Puppet's group cannot
    # interrupt an update.
    class ChildProcess
      # After a signal, the agent allows the update in progress 30 minutes.
      FINISH_SECONDS = 31 * 60
      SIGNAL_SECONDS = 0.3
      POLL_SECONDS = 0.005

      attr_reader :status

      # The block is called during every wait, and returns whether it found any output to read.
      def initialize(*command, **streams, &read_output)
        @pid = Process.spawn({ 'HOME' => Launcher.home }, *command, pgroup: true, **streams)
        @read_output = read_output
      end

      def exited_within?(seconds)
        deadline = Deadline.new(seconds)
        @read_output&.call || sleep(POLL_SECONDS) until exited? || deadline.passed?
        exited?
      end

      # Asks the agent to exit, which it does once the update in progress is finished or rolled back. The signal goes
      # to the agent alone, because the update still needs the Compose or systemctl that the agent started.
      def stop(seconds = FINISH_SECONDS)
        return if exited?

        signal('TERM', @pid)
        return if exited_within?(SIGNAL_SECONDS)

        log_warning("waiting up to #{seconds} s for docker-digest (process #{@pid}) to finish or roll back its update")
        log_warning("docker-digest (process #{@pid}) has not finished its update") unless exited_within?(seconds)
      end

      # Kills the agent and everything that it started.
      def kill
        %w[TERM KILL].each do |name|
          signal(name, -@pid)
          exited_within?(SIGNAL_SECONDS)
        end
      end

      private

      def exited?
        @status ||= Process.wait2(@pid, Process::WNOHANG)&.last
        !@status.nil?
      rescue Errno::ECHILD
        true
      end

      def signal(name, target)
        Process.kill(name, target)
      rescue Errno::ESRCH, Errno::EPERM
        nil
      end

      # A task runs without Puppet, and after a HUP the terminal may be gone.
      def log_warning(message)
        defined?(::Puppet.warning) ? ::Puppet.warning(message) : warn(message)
      rescue SystemCallError, IOError
        nil
      end
    end
  end
end
