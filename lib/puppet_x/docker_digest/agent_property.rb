# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # An `ensure` property that leaves comparing and syncing to the `docker-digest` program.
    module AgentProperty
      def retrieve
        provider.plan
      end

      def insync?(_current)
        provider.apply_if_tentative
        provider.in_sync?
      end

      def sync
        provider.apply unless provider.applied?
      end

      def change_to_s(_current, _desired)
        provider.message
      end

      # Puppet 7 builds a noop event's message itself, and this is the only part of it that a type can set.
      def should_to_s(value)
        noop && provider.message ? "#{super}: #{provider.message}" : super
      end
    end
  end
end
