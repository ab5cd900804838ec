# frozen_string_literal: true

require 'facter'
require_relative 'agent'
require_relative 'stored_fact'

module PuppetX
  module DockerDigest
    # The value of the fact `docker_image_digests`, from the agent (`docker-digest`) or from its last result on disk.
    # See "The fact" in docs/puppet.md.
    module Fact
      CHECK_SECONDS = 6
      # On a busy host the JVM starts slowly, so the check is shortened to leave time for its reply.
      REPLY_SECONDS = 1.5
      # The fact takes ten seconds at most, and one of them is for stopping an agent that hangs.
      WAIT_SECONDS = 9

      class << self
        def value(agent = Agent.shared, within = WAIT_SECONDS)
          deadline = Deadline.new(within)
          without_nulls((stored unless agent.resident?) || check(agent, deadline.remaining.round(1)))
        rescue Error => e
          Facter.debug("docker_image_digests: #{e.message}")
          # An agent that was too slow for the fact may still be quick enough for the resources.
          agent.close unless e.is_a?(RequestFailed)
          degraded(e.kind) unless e.is_a?(NotInstalled)
        end

        private

        # The stored fact is ignored if the agent has been uninstalled.
        def stored
          Launcher.find && StoredFact.read
        end

        def check(agent, within)
          deadline = Deadline.new(within)
          agent.start(within)
          left = deadline.remaining.round(1)
          seconds = (left - REPLY_SECONDS).clamp(0, CHECK_SECONDS)
          fact = agent.request('facts', { 'deadline_seconds' => seconds }, left).fetch('fact', false)
          fact.nil? || fact.is_a?(Hash) ? fact : raise(Error, 'docker-digest answered without a fact')
        end

        def degraded(kind)
          images = kind == 'timeout' ? without_nulls(StoredFact.last_known) : {}
          outdated = images.values.count { |image| image['status'] == 'outdated' }
          { 'updates_available' => outdated, 'degraded' => true, 'error_kind' => kind, 'images' => images }
        end

        # Puppet would turn a null into an empty string, which is true in a manifest.
        def without_nulls(value)
          value.is_a?(Hash) ? value.compact.transform_values { |item| without_nulls(item) } : value
        end
      end
    end
  end
end
