# frozen_string_literal: true

require_relative 'compose_pulls'
require_relative 'compose_refresh'
require_relative 'reference'
require_relative 'settings'
require_relative 'swarm_pulls'

module PuppetX
  module DockerDigest
    # Stops puppetlabs-docker's resources from pulling a tag that a `docker_image_digest` manages, because such a pull
    # would deploy an image that `docker-digest` is holding back or has rolled back, or replace a pinned digest. Those
    # resources still pull an image that is missing.
    module OtherPulls
      class << self
        # Whether other resources' pulls of this tag are stopped. That includes `ensure => present`, or each switch to
        # and from it would rewrite docker::run's start script and restart the container. A whole run under `--noop`
        # counts too, so that it shows what a real run would change.
        def controlled_by?(resource)
          resource[:ensure] != 'absent' && !report_only?(resource) && tags?(resource)
        end

        # Whether the user set `noop` on the resource. A staged rollout (docs/fleet.md) also sets it if PuppetDB is
        # down, but then other resources must still not pull.
        def report_only?(resource)
          resource[:noop].to_s == 'true' && resource[:staged].to_s != 'true'
        end

        def remove(resource)
          related = resource.related
          related.images.select { |image| always_pulls?(image) }.each { |image| pull_if_missing(image) }
          related.runs.select { |run| run[:pull_on_start] }.each { |run| drop_from_start_script(run) }
          related.compose_projects.each { |project| intercept(project, resource, ComposePulls, ComposeRefresh) }
          intercept_swarm(resource) if Reference.tag?(resource[:image])
        end

        def builds?(image)
          %i[docker_file docker_dir docker_tar].any? { |source| image[source] }
        end

        def always_pulls?(image)
          image[:ensure] != 'absent' && !builds?(image) &&
            ([image[:ensure], image[:image_tag]].include?('latest') || image[:force])
        end

        # Whether the start script on disk pulls. docker-digest refuses to restart such a systemd unit, so Puppet must
        # rewrite it first.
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

        # A service with `host_socket` is in another swarm.
        def intercept_swarm(resource)
          related = resource.related
          related.all(:docker_stack).each { |stack| intercept(stack, resource, SwarmPulls::Stack) }
          defines = related.defined('Docker::Services') + related.defined('Docker::Stack')
          execs = defines.reject { |define| define[:host_socket] }.flat_map { |define| parts(define, :exec) }
          execs.each { |exec| intercept(exec, resource, SwarmPulls::Exec) }
        end

        # Extends the provider of `other` with `patches`, which read `resource.managed_images`. Puppet selects no
        # provider until Docker is installed, so the provider is extended whenever it is asked for.
        def intercept(other, resource, *patches)
          unless other.respond_to?(:managed_images)
            images = []
            other.define_singleton_method(:managed_images) { images }
            other.define_singleton_method(:provider) { super()&.extend(*patches) }
          end
          other.managed_images << resource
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

        def parts(define, type)
          define.catalog.adjacent(define, direction: :out).select { |resource| resource.type == type }
        end
      end
    end
  end
end
