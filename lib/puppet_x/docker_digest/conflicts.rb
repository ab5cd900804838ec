# frozen_string_literal: true

require_relative 'neighbours'
require_relative 'reference'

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
        @neighbours.images.filter_map { |image| about_image(image) } + runs.flat_map { |run| about_run(run) }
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

      # With `restart`, docker::run has no start script and ignores these parameters.
      def about_run(run)
        return [] if run[:restart]

        {
          'pulls this tag at each start, past any pin, hold or rollback; set pull_on_start => false' =>
            run[:pull_on_start],
          'refuses to start once this tag moves; drop verify_digest, and give the digest as ensure here' =>
            run[:verify_digest] && @resource[:ensure] == 'latest',
          'restarts its old container, on the old image; set remove_container_on_start => true' =>
            run[:remove_container_on_start] == false && run[:remove_container_on_stop] == false
        }.filter_map { |problem, found| "#{run.ref} #{problem}" if found }
      end
    end
  end
end
