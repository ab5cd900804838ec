# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # The property that does all of a resource's syncing, by way of the agent's verdict.
    module JudgedByAgent
      def retrieve
        provider.plan
      end

      def insync?(_current)
        provider.in_sync?
      end

      def sync
        provider.apply
      end

      def change_to_s(_current, _desired)
        provider.message
      end

      # Puppet 7 words a noop event itself, and this is the only part of it that a type can fill.
      def should_to_s(value)
        noop && provider.message ? "#{super}: #{provider.message}" : super
      end
    end
  end
end
