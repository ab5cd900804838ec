# frozen_string_literal: true

require_relative 'other_pulls'
require_relative 'reference'
require_relative 'run_conflicts'

module PuppetX
  module DockerDigest
    # Finds what in the catalog defeats a resource: whatever else moves its tag, or restarts its containers.
    class Conflicts
      def initialize(resource)
        @resource = resource
        @neighbours = resource.neighbours
      end

      def warnings
        (OtherPulls.replaced_by?(@resource) ? about_removed_pulls : []) + (moves_tag? ? about_moving_tag : [])
      end

      private

      # Whether the resource follows or pins a tag. A staged rollout says `present` while it has promoted nothing.
      def moves_tag?
        (@resource[:staged] || !%w[absent present].include?(@resource[:ensure])) && Reference.tag?(@resource[:image])
      end

      def runs
        @neighbours.runs.reject { |run| run[:ensure] == 'absent' }
      end

      def about_removed_pulls
        reason = 'as this resource decides when the image is pulled'
        units = runs.select { |run| run[:pull_on_start] && !run[:restart] }
        images = @neighbours.images.select { |image| OtherPulls.always_pulls?(image) }
        units.map { |run| "#{run.ref} does not pull at its start, #{reason}; set pull_on_start => false" } +
          images.map { |image| "#{image.ref} reports a change on every run, and no longer pulls; remove it, #{reason}" }
      end

      def about_moving_tag
        @neighbours.images.filter_map { |image| about_image(image) } +
          runs.flat_map { |run| RunConflicts.new(@resource, run).warnings } + about_services + about_stacks
      end

      def about_services
        @neighbours.services.select { |service| service[:update] }.map do |service|
          "#{service.ref} deploys this tag in every run, past any pin, hold or quarantine; drop its image or " \
            'update => true, and name it in services here'
        end
      end

      def about_stacks
        @neighbours.stacks.select { |stack| resolves_our_service?(stack) }.map do |stack|
          "#{stack.ref} resolves this tag whenever it deploys, past any pin, hold or quarantine; " \
            "set up_args => '--resolve-image=changed'"
        end
      end

      def resolves_our_service?(stack)
        !stack[:up_args].to_s.match?(/--resolve-image.(changed|never)/) &&
          [@resource[:services]].flatten.grep(String).any? { |name| name.start_with?('*', "#{stack.name}_") }
      end

      def about_image(image)
        if image[:ensure] == 'absent'
          "#{image.ref} removes the image that this resource pulls; remove one of the two"
        elsif OtherPulls.builds?(image)
          "#{image.ref} builds or loads the image that this resource pulls; give the local one another name"
        end
      end
    end
  end
end
