# frozen_string_literal: true

require 'open3'
require_relative 'catalog_run'
require_relative 'command'
require_relative 'other_pulls'
require_relative 'reference'

module PuppetX
  module DockerDigest
    # Stops a `docker::run` with `restart` from pulling a tag that a `docker_image_digest` manages.
    #
    # Its deferred function `docker_params_changed` pulls before it recreates the container, and no parameter turns that
    # off. Puppet 7 calls the function before it loads any type, so only a patch runs early enough.
    module RunPulls
      FUNCTION = 'docker_params_changed'

      # Prepended to Puppet's resolver of Deferred values, which runs before the catalog is applied.
      module Hook
        def resolve_futures(catalog)
          calls = RunPulls.prevent(catalog)
          # Puppet 7.17 and later can delay the call until its `notify` is applied, after the `docker_image_digest`.
          if Puppet::Pops::Evaluator.const_defined?(:DeferredValue)
            calls.each { |notify| notify[:message] = self.class.new(@compiler, false).resolve(notify[:message]) }
          end
          super
        end
      end

      # Overrides methods of `docker_params_changed`. A managed tag is one that has a `docker_image_digest`.
      module WithoutPull
        # For each managed tag, whether its `docker_image_digest` pulls it if it is missing.
        attr_writer :managed_tags

        # `docker run` would pull a missing image. Puppet also calls the function under noop, and if the image's
        # resource has failed.
        def call(scope, options)
          image, container = options.values_at('image', 'sanitised_title')
          @managed = @managed_tags.key?(Reference.canonical(image))
          return super unless @managed

          kept = CatalogRun.current&.kept&.fetch(container, nil)
          # `kept` is the container's current image, if docker-digest has not deployed the new tag. It is passed
          # instead, because the function recreates a container whose image has another name.
          reason_to_wait(container, image, kept) || super(scope, options.merge('image' => kept || image))
        end

        def create_container(command, osfamily, image)
          @managed ? Open3.capture3(command) : super
        end

        private

        def reason_to_wait(container, image, kept)
          if (kept || @managed_tags[Reference.canonical(image)]) && missing?(image)
            "Nothing was changed, because docker_image_digest has not pulled #{image} yet"
          elsif move_failed?(container, image)
            "Nothing was changed, because docker_image_digest has not deployed #{image}"
          end
        end

        def missing?(image)
          !Open3.capture3('docker', 'image', 'inspect', image).last.success?
        end

        def move_failed?(container, image)
          CatalogRun.current&.image_failed?(container) && ![nil, image].include?(RunPulls.image_of(container).last)
        end
      end

      class << self
        def install
          Puppet::Pops::Evaluator::DeferredResolver.prepend(Hook)
        end

        # Returns the resources that call the function for a managed tag.
        def prevent(catalog)
          tags = managed_tags(catalog)
          calls = catalog.resources.select { |resource| tags.key?(Reference.canonical(options_of(resource)['image'])) }
          @commands = calls.to_h { |call| options_of(call).values_at('sanitised_title', 'command') }
          patch(tags) if calls.any?
          calls
        end

        # The `docker run` command of a container with a managed tag.
        def command_of(container)
          @commands&.fetch(container, nil)
        end

        # The id and the name of a container's image. Empty if there is no such container.
        def image_of(container)
          Command.output('docker', 'container', 'inspect', '--format={{.Image}} {{.Config.Image}}', container).split
        rescue Error
          []
        end

        private

        def patch(tags)
          function = Puppet.lookup(:loaders).private_environment_loader.load(:function, FUNCTION)
          if known?(function)
            function.extend(WithoutPull).managed_tags = tags
          elsif function
            Puppet.warning('docker_image_digest: with this version of puppetlabs-docker, a docker::run with ' \
                           '`restart` may bypass a pin, hold or quarantine; drop `restart`, so that systemd runs it')
          end
        end

        def options_of(resource)
          return {} unless resource.type == 'Notify' && resource.title.end_with?("_#{FUNCTION}")

          resource[:message].respond_to?(:arguments) ? resource[:message].arguments.first : {}
        end

        def known?(function)
          function.respond_to?(:create_container) && function.method(:create_container).arity == 3
        end

        def managed_tags(catalog)
          images = catalog.resources.select { |resource| resource.type == 'Docker_image_digest' }
          images.select { |image| OtherPulls.controlled_by?(image) }.flat_map do |image|
            tags = [image[:image] || image.title, image[:local_tags]].flatten.grep(String)
            tags.map { |tag| [Reference.canonical(tag), pulls_if_missing?(image)] }
          end.to_h
        end

        # Swarm services need no local image. A `discovered` image is one that `follow_docker_run` found in Hiera. Its
        # first pull is left to `docker::run`, unless a digest or a staged rollout (docs/fleet.md) chooses the version.
        def pulls_if_missing?(image)
          return false if Array(image[:services]).any? && Array(image[:containers]).empty?

          !image[:discovered] || image[:ensure].to_s.match?(image[:staged] ? /\A(sha|present)/ : /\Asha/)
        end
      end
    end
  end
end
