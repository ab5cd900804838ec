# frozen_string_literal: true

require 'open3'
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

      # Prepended to Puppet's resolver of Deferred values.
      module Hook
        def resolve_futures(catalog)
          calls = RunPulls.prevent(catalog)
          # Puppet 7.17 and later can make the call when they evaluate its resource, which is after the image's.
          if Puppet::Pops::Evaluator.const_defined?(:DeferredValue)
            calls.each { |notify| notify[:message] = self.class.new(@compiler, false).resolve(notify[:message]) }
          end
          super
        end
      end

      # Extends the function.
      module WithoutPull
        # For each managed tag, whether its `docker_image_digest` pulls it if it is missing.
        attr_writer :managed_tags

        # `docker run` would pull a missing image. Puppet also calls the function under noop, and if the image's
        # resource has failed.
        def call(scope, options)
          image = options['image']
          return super unless @managed_tags[Reference.canonical(image)]
          return super if Open3.capture3('docker', 'image', 'inspect', image).last.success?

          "Nothing was changed, because docker_image_digest has not pulled #{image} yet"
        end

        def create_container(command, osfamily, image)
          @managed_tags.key?(Reference.canonical(image)) ? Open3.capture3(command) : super
        end
      end

      class << self
        def install
          Puppet::Pops::Evaluator::DeferredResolver.prepend(Hook)
        end

        # Returns the resources that call the function for a managed tag.
        def prevent(catalog)
          tags = managed_tags(catalog)
          calls = catalog.resources.select { |resource| tags.key?(Reference.canonical(image_in_call(resource))) }
          function = Puppet.lookup(:loaders).private_environment_loader.load(:function, FUNCTION) if calls.any?
          if known?(function)
            function.extend(WithoutPull).managed_tags = tags
          elsif function
            Puppet.warning('docker_image_digest: with this version of puppetlabs-docker, a docker::run with ' \
                           '`restart` may bypass a pin, hold or quarantine; drop `restart`, so that systemd runs it')
          end
          calls
        end

        private

        def image_in_call(resource)
          return unless resource.type == 'Notify' && resource.title.end_with?("_#{FUNCTION}")

          resource[:message].arguments.first['image'] if resource[:message].respond_to?(:arguments)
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

        # Services need no local image. A discovered image is left to `docker::run`, unless it is pinned or staged.
        def pulls_if_missing?(image)
          return false if Array(image[:services]).any? && Array(image[:containers]).empty?

          !image[:discovered] || image[:ensure].to_s.match?(image[:staged] ? /\A(sha|present)/ : /\Asha/)
        end
      end
    end
  end
end
