# frozen_string_literal: true

require_relative 'other_pulls'
require_relative 'reference'
require_relative 'run_conflicts'

module PuppetX
  module DockerDigest
    # Warnings about other resources in the catalog that move an image's tag or restart its containers.
    class Conflicts
      def initialize(resource)
        @resource = resource
        @related = resource.related
      end

      def warnings
        (OtherPulls.controlled_by?(@resource) ? about_removed_pulls : []) + (moves_tag? ? about_moving_tag : [])
      end

      private

      # Whether the resource may point its tag at another image. In a staged rollout (docs/fleet.md) that includes
      # `ensure => present`, which is set only until a digest has passed on the canary nodes.
      def moves_tag?
        (@resource[:staged] || !%w[absent present].include?(@resource[:ensure])) && Reference.tag?(@resource[:image])
      end

      def runs
        @related.runs.reject { |run| run[:ensure] == 'absent' }
      end

      def about_removed_pulls
        reason = 'as this resource decides when the image is pulled'
        units = runs.select { |run| run[:pull_on_start] && !run[:restart] }
        images = @related.images.select { |image| OtherPulls.always_pulls?(image) }
        units.map { |run| "#{run.ref} does not pull at its start, #{reason}; set pull_on_start => false" } +
          images.map { |image| "#{image.ref} reports a change on every run, and no longer pulls; remove it, #{reason}" }
      end

      def about_moving_tag
        @related.images.filter_map { |image| about_image(image) } +
          runs.flat_map { |run| RunConflicts.new(@resource, run).warnings }
      end

      def about_image(image)
        if image[:ensure] == 'absent'
          "#{image.ref} removes the image that this resource pulls; remove one of the two"
        elsif OtherPulls.builds?(image)
          "#{image.ref} builds or loads the image that this resource pulls; give the local image another name"
        end
      end
    end
  end
end
