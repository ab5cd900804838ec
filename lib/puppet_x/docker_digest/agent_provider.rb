# frozen_string_literal: true

require_relative 'agent'
require_relative 'late_failures'
require_relative 'resource_result'

module PuppetX
  module DockerDigest
    # What the providers of `docker_image_digest` and `docker_image_copy` share. `docker-digest` decides (plan) and
    # makes the change (apply); see docs/protocol.md. Each provider defines `request_plan` and `apply`, which call
    # `request`.
    module AgentProvider
      # Returns the current value of `ensure`.
      def plan
        request_plan.local_digest || 'no digest'
      rescue NotInstalled => e
        raise unless resource.noop?

        @result = ResourceResult.new(
          'verdict' => 'change', 'message' => "would check #{resource.name} once the agent can run (#{e.message})"
        )
        'unknown'
      end

      def in_sync?
        @result.in_sync?
      end

      # A plan is tentative if the user's `before-stop` hook may still postpone the update (docs/hooks.md). Puppet
      # reports a change whenever it calls `sync`, so such an update is tried earlier, from `insync?`.
      def apply_if_tentative
        @applied = apply if @result.tentative?
      end

      def applied?
        !@applied.nil?
      end

      def message
        @result&.message
      end

      private

      def record(_result); end

      def request(operation, fields)
        logged = @result ? @result.warnings : []
        @result = ResourceResult.new(Agent.shared.request(operation, fields))
        record(@result)
        @result.log_to(resource, except: logged)
        raise Puppet::Error, @result.message if @result.failed?

        LateFailures.add(resource, @result.failure_after_run) if @result.failure_after_run
        @result
      end
    end
  end
end
