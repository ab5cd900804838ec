# frozen_string_literal: true

require_relative 'neighbours'
require_relative 'reference'
require_relative 'run_conflicts'

module PuppetX
  module DockerDigest
    # Finds what in the catalog defeats a resource: whatever else moves its tag, or restarts its containers.
    class Conflicts
      def initialize(resource)
        @resource = resource
        @neighbours = Neighbours.new(resource)
      end

      def warnings
        return [] if %w[absent present].include?(@resource[:ensure]) || !Reference.tag?(@resource[:image])

        runs = @neighbours.runs.reject { |run| run[:ensure] == 'absent' }
        @neighbours.images.filter_map { |image| about_image(image) } +
          runs.flat_map { |run| RunConflicts.new(@resource, run).warnings }
      end

      private

      def about_image(image)
        if image[:ensure] == 'absent'
          "#{image.ref} removes the image that this resource pulls; remove one of the two"
        elsif %i[docker_file docker_dir docker_tar].any? { |source| image[source] }
          "#{image.ref} builds or loads the image that this resource pulls; give the local one another name"
        elsif [image[:ensure], image[:image_tag]].include?('latest') || image[:force]
          "#{image.ref} pulls this tag and reports a change on every run; remove it, as this resource does the pull"
        end
      end
    end
  end
end
