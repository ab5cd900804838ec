# frozen_string_literal: true

require_relative 'agent'
require_relative 'verdict'

module PuppetX
  module DockerDigest
    # What the providers share. Each defines `ask_to_plan` and `apply`, in terms of `ask`.
    module AsksAgent
      # Returns the current value of `ensure`.
      def plan
        ask_to_plan.local_digest || 'no digest'
      rescue NotInstalled => e
        raise unless resource.noop?

        @verdict = Verdict.new(
          'verdict' => 'change', 'message' => "would check #{resource.name} once the agent can run (#{e.message})"
        )
        'unknown'
      end

      def in_sync?
        @verdict.in_sync?
      end

      def message
        @verdict&.message
      end

      private

      def ask(operation, fields)
        said = @verdict ? @verdict.warnings : []
        @verdict = Verdict.new(Agent.shared.request(operation, fields))
        @verdict.log_to(resource, except: said)
        raise Puppet::Error, @verdict.message if @verdict.failed?

        @verdict
      end
    end
  end
end
