# frozen_string_literal: true

require 'shellwords'
require 'yaml'
require_relative 'override_file'
require_relative 'settings'
require_relative 'swarm_digests'

module PuppetX
  module DockerDigest
    # Docker resolves a service's tag in the registry at each deployment, unless the reference has a digest. These
    # modules extend the providers that deploy services, and add a digest to each tag that a `docker_image_digest`
    # manages.
    module SwarmPulls
      # For `docker_stack`.
      module Stack
        def create
          resource[:compose_files] += SwarmPulls.override(resource, resource.name, resource[:compose_files])
          super
        end
      end

      # For the `exec` resources of `docker::services` and `docker::stack`.
      module Exec
        def run(command, check = false) # rubocop:disable Style/OptionalBooleanParameter
          super(check ? command : SwarmPulls.rewrite(resource, command), check)
        end
      end

      # `${NAME}`, `${NAME:-default}` or `$NAME`.
      VARIABLE = /\$(?:\{(?<name>\w+)(?::?-(?<default>[^}]*))?\}|(?<name>\w+))/.freeze
      IMAGE_FLAG = /(?<= --image[= ])\S+/.freeze

      class << self
        def rewrite(exec, command)
          define = exec.catalog.container_of(exec)
          case command[/ (service create|service update|stack deploy) /, 1]
          when 'service create' then with_digest(exec, define, command, image_argument(define))
          when 'service update' then with_digest(exec, define, command, IMAGE_FLAG)
          when 'stack deploy' then with_override(exec, define, command)
          else command
          end
        end

        # The files to add to a stack's own: none, or one that sets the image of each service with a managed tag.
        def override(resource, stack, files)
          documents = files.map { |file| YAML.safe_load(Settings.text_of(file), aliases: true) || {} }
          digests = SwarmDigests.new(resource)
          images = images_in(documents).to_h { |name, image| [name, digests.reference("#{stack}_#{name}", image)] }
          services = images.compact.transform_values { |image| { 'image' => image } }
          return [] if services.empty?

          file = OverrideFile.new(resource.ref)
          # Docker 20.10 merges only files of the same version.
          file.write(documents.first.slice('version').merge('services' => services))
          [file.path]
        end

        private

        # The image is the last argument before the container's command.
        def image_argument(define)
          /'#{Regexp.escape(define[:image].to_s)}'(?= *#{Regexp.escape(Array(define[:command]).join(' '))}\z)/
        end

        def with_digest(exec, define, command, pattern)
          command.sub(pattern) do |word|
            SwarmDigests.new(exec).reference(define[:service_name], word.delete(%("'))) || word
          end
        end

        def with_override(exec, define, command)
          files = override(exec, define[:stack_name], Array(define[:compose_files]))
          command.sub(/(?= \S+\z)/) { files.map { |file| " --compose-file #{file.shellescape}" }.join }
        end

        # Docker 20.10 has no `docker stack config`, which would merge and interpolate the files.
        def images_in(documents)
          images = documents.flat_map { |document| document['services'].to_a }
                            .filter_map { |name, service| [name, service['image']] if service&.key?('image') }
          images.to_h.transform_values { |image| image.to_s.gsub(VARIABLE) { value_of(Regexp.last_match) } }
        end

        def value_of(variable)
          value = ENV.fetch(variable[:name], '')
          value.empty? ? variable[:default] : value
        end
      end
    end
  end
end
