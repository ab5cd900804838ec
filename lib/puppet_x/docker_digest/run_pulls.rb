# frozen_string_literal: true

require 'open3'
require_relative 'other_pulls'
require_relative 'reference'

module PuppetX
  module DockerDigest
    # Keeps a `docker::run` with `restart` from pulling a tag that a `docker_image_digest` manages.
    #
    # Its deferred function `docker_params_changed` pulls before it recreates the container, and no parameter turns
    # that off. Puppet 7 calls the function before it loads any type, so only a patch comes early enough.
    module RunPulls
      FUNCTION = 'docker_params_changed'

      # Prepended to Puppet's resolver of Deferred values.
      module Hook
        def resolve_futures(catalog)
          RunPulls.prevent(catalog)
          super
        end
      end

      # Extends the function. `docker run` still pulls an image that is missing.
      module WithoutPull
        attr_writer :managed_images

        def create_container(command, osfamily, image)
          @managed_images.include?(Reference.canonical(image)) ? Open3.capture3(command) : super
        end
      end

      class << self
        def watch
          Puppet::Pops::Evaluator::DeferredResolver.prepend(Hook)
        end

        def prevent(catalog)
          images = managed_images(catalog)
          function = load_function if catalog.resources.any? { |run| run.type == 'Docker::Run' && run[:restart] }
          return unless function

          if known?(function)
            function.extend(WithoutPull).managed_images = images
          elsif images.any?
            Puppet.warning('docker_image_digest: with this version of puppetlabs-docker, a docker::run with ' \
                           '`restart` may pull past a pin, hold or quarantine; drop `restart`, so that systemd runs it')
          end
        end

        private

        def load_function
          Puppet.lookup(:loaders).private_environment_loader.load(:function, FUNCTION)
        end

        def known?(function)
          function.respond_to?(:create_container) && function.method(:create_container).arity == 3
        end

        def managed_images(catalog)
          images = catalog.resources.select { |image| image.type == 'Docker_image_digest' }
          names = images.select { |image| OtherPulls.replaced_by?(image) }
                        .flat_map { |image| [image[:image] || image.title, image[:local_tags]] }
          names.flatten.grep(String).map { |name| Reference.canonical(name) }
        end
      end
    end
  end
end
