# frozen_string_literal: true

require_relative 'error'

module PuppetX
  module DockerDigest
    # The reply of `docker-digest` to a `plan` or `apply` request. "Verdicts" in docs/protocol.md explains each field.
    class ResourceResult
      DEFAULT_MESSAGES = {
        'in_sync' => 'was brought up to date by someone else in the meantime',
        'change' => 'changed',
        'fail' => 'docker-digest failed without a message'
      }.freeze

      attr_reader :message, :local_digest, :remote_digest, :warnings, :failure_after_run, :restarted, :kept

      def initialize(reply)
        @verdict = reply['verdict']
        default = DEFAULT_MESSAGES.fetch(@verdict) do
          raise Error, "docker-digest gave the unknown verdict #{@verdict.inspect}; " \
                       'install matching versions of the agent and the module'
        end
        @message = reply['message'].to_s.empty? ? default : reply['message']
        @local_digest, @remote_digest = reply.values_at('local_digest', 'remote_digest')
        @failure_after_run, @tentative = reply.values_at('failure_after_run', 'tentative')
        @warnings, @details, @restarted = reply.values_at('warnings', 'details', 'restarted').map { |list| Array(list) }
        @kept = reply['kept'] || {}
      end

      def in_sync?
        @verdict == 'in_sync'
      end

      def tentative?
        @tentative == true
      end

      def failed?
        @verdict == 'fail'
      end

      def log_to(resource, except:)
        (warnings - except).each { |line| resource.warning(line) }
        @details.each { |line| resource.debug(line) }
      end
    end
  end
end
