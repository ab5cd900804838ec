# frozen_string_literal: true

require_relative 'settings'

module PuppetX
  module DockerDigest
    # Warnings about the parameters of one `docker::run` that prevent a safe update of its image.
    class RunConflicts
      DEFAULT_PREFIX = 'docker-'

      def initialize(resource, run)
        @resource = resource
        @run = run
      end

      # With `restart`, docker::run has no systemd unit and no start script, and ignores their parameters.
      def warnings
        return [] if @run[:restart]

        about_start_script.merge(about_unit).filter_map { |problem, found| "#{@run.ref} #{problem}" if found }
      end

      private

      def about_start_script
        {
          'refuses to start once this tag moves; drop verify_digest, and give the digest as ensure here' =>
            @run[:verify_digest] && @resource[:ensure] == 'latest',
          'restarts its old container, on the old image; set remove_container_on_start => true' =>
            @run[:remove_container_on_start] == false && @run[:remove_container_on_stop] == false
        }
      end

      def about_unit
        return {} unless @resource.related.selects?(container)

        {
          'is in containers and also subscribes, so it restarts twice, the second time unchecked; drop the ' \
          'notification' => subscribed?,
          "has a unit that the agent will not find; set unit_prefix => '#{prefix}' here" =>
            prefix != agents_prefix
        }
      end

      def agents_prefix
        label = Array(@run[:labels]).join("\n")[/^docker-digest\.unit-prefix=(.*)$/, 1]
        @resource[:unit_prefix] || label || Settings.unit_prefix(@resource[:image]) || DEFAULT_PREFIX
      end

      def subscribed?
        subscribers = [@run, @resource.catalog.resource(:service, "#{prefix}#{container}")].compact
        [@resource, *subscribers].flat_map(&:builddepends).any? do |edge|
          edge.callback && edge.source == @resource && subscribers.include?(edge.target)
        end
      end

      def prefix
        @run[:service_prefix]
      end

      def container
        @resource.related.container_of(@run)
      end
    end
  end
end
