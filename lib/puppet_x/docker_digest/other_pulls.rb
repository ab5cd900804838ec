# frozen_string_literal: true

require_relative 'reference'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # Takes the pulls of a resource's tag out of puppetlabs-docker's resources, as they would pass every pin, hold and
    # quarantine. Those resources still pull an image that is missing.
    module OtherPulls
      class << self
        # `present` counts, or each switch to and from it would rewrite the start script and restart the container.
        # The resource's own `noop` does not, as nothing would update the image. That of the whole run does, so that
        # it shows what a real run would change.
        def replaced_by?(resource)
          resource[:ensure] != 'absent' && resource[:noop].to_s != 'true' && tags?(resource)
        end

        def remove(neighbours)
          neighbours.images.select { |image| always_pulls?(image) }.each { |image| pull_if_missing(image) }
          neighbours.runs.select { |run| run[:pull_on_start] }.each { |run| drop_from_start_script(run) }
        end

        def builds?(image)
          %i[docker_file docker_dir docker_tar].any? { |source| image[source] }
        end

        def always_pulls?(image)
          image[:ensure] != 'absent' && !builds?(image) &&
            ([image[:ensure], image[:image_tag]].include?('latest') || image[:force])
        end

        # Whether the start script on disk pulls. The agent refuses such a unit, so Puppet must rewrite it first.
        def still_pulls?(run)
          script = start_script(run)
          !script.nil? && Settings.text_of(script[:path]).match?(pull_line(run))
        rescue SystemCallError
          false
        end

        private

        # The content of a digest reference never changes, whoever pulls it.
        def tags?(resource)
          [resource[:image] || resource.title, resource[:local_tags]].flatten.grep(String).any? do |name|
            Reference.tag?(name)
          end
        end

        def pull_if_missing(image)
          name = [image[:image], image[:image_tag]].compact.join(':')
          parts(image, :exec).reject { |exec| exec[:refreshonly] }
                             .each { |exec| exec[:unless] = [['docker', 'image', 'inspect', name]] }
        end

        def drop_from_start_script(run)
          script = start_script(run)
          script[:content] = script.parameter(:content).actual_content.gsub(pull_line(run), '') if script
        end

        def start_script(run)
          script = parts(run, :file).find { |file| file[:path].end_with?('-start.sh') }
          script if script&.parameter(:content)&.actual_content
        end

        def pull_line(run)
          /^[ \t]*\S+ pull #{Regexp.escape(run[:image])}\n/
        end

        def parts(defined, type)
          defined.catalog.adjacent(defined, direction: :out).select { |resource| resource.type == type }
        end
      end
    end
  end
end
