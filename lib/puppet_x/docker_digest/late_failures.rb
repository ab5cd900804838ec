# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # Fails resources after Puppet has evaluated all others. This is for a container that an update has left down: an
    # ordinary failure would make Puppet skip the `docker::run` or `docker_compose` whose new settings may repair it.
    # Puppet has no API for this, so this module edits the run's report.
    module LateFailures
      @messages = {}

      class << self
        def add(resource, message)
          resource.err(message)
          @messages[resource.ref] = message
        end

        def reports
          Puppet::Util::Log.destinations.values.select { |destination| destination.respond_to?(:report) }.map(&:report)
        end

        def report
          reports.product(@messages.to_a).each do |report, (ref, message)|
            report.resource_statuses[ref]&.fail_with_event(message)
          end
        ensure
          @messages.clear
        end
      end
    end
  end
end
