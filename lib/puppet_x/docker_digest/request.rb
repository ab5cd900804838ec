# frozen_string_literal: true

require_relative 'catalog_source'
require_relative 'error'
require_relative 'policy'

module PuppetX
  module DockerDigest
    # Turns a Puppet resource into the fields of a request to the agent, `docker-digest` (docs/protocol.md), with only
    # the attributes that the resource sets. This converts the values and the agent validates them, so that a mistake
    # fails one resource and not the catalog.
    module Request
      FIELDS = {
        image: :text, ensure: :text, local_tags: :list, username: :text, password: :text, on_error: :text,
        containers: :list, services: :list, between_runs: :boolean, soak: :duration, staged: :boolean,
        promoted: :text, discovered: :boolean
      }.merge(Policy::KEYS.transform_values(&:type)).freeze
      COPY_FIELDS = %i[source target platform source_username source_password target_username target_password on_error]
                    .to_h { |name| [name, :text] }.freeze

      class << self
        def for(resource)
          convert(resource, FIELDS).merge(related(resource), 'noop' => resource.noop?)
        end

        def copy(resource)
          convert(resource, COPY_FIELDS)
        end

        def prefetch(resources)
          ready = resources.reject { |resource| deferred?(resource) }
          { 'resources' => well_formed(ready) { |resource| self.for(resource) } }
            .merge(whole_catalog(resources.first.catalog, resources))
        end

        # The agent forgets the attributes of every image that is not in this list. So none is sent under noop, or for
        # the nameless catalog of `puppet resource`.
        def whole_catalog(catalog, resources)
          return {} if Puppet[:noop] || !catalog.host_config? || !catalog.name

          { 'catalog' => well_formed(resources) { |resource| text(plain(resource[:image]), :image) } }
            .merge(CatalogSource.fields)
        end

        private

        def related(resource)
          { 'docker_runs' => resource[:containers] ? resource.related.containers : [],
            'docker_composes' => resource.related.compose_projects.map(&:name),
            'compose_files' => resource.related.compose_files }.reject { |_name, names| names.empty? }
        end

        # A malformed resource is left out here, and fails when Puppet evaluates it.
        def well_formed(resources)
          resources.filter_map do |resource|
            yield resource
          rescue Error
            nil
          end
        end

        def convert(resource, types)
          fields = types.to_h do |name, type|
            value = plain(resource[name])
            [name.to_s, value.nil? ? nil : send(type, value, name)]
          end
          fields.compact
        end

        # Puppet 8 resolves a Deferred value only when it evaluates the resource.
        def deferred?(resource)
          FIELDS.keys.flat_map { |name| resource[name] }.any? { |value| value.respond_to?(:resolve) }
        end

        def plain(value)
          return value.map { |item| plain(item) } if value.is_a?(Array)
          return plain(value.resolve) if value.respond_to?(:resolve)

          value.respond_to?(:unwrap) ? plain(value.unwrap) : value
        end

        # Under LANG=C, text from a file or a command line is not labelled as UTF-8.
        def text(value, name)
          raise Error.new("#{name} takes a single value", kind: 'config') if value.is_a?(Enumerable)

          result = value.to_s.dup.force_encoding(Encoding::UTF_8)
          result.valid_encoding? ? result : raise(Error.new("#{name} is not valid UTF-8", kind: 'config'))
        end

        def list(value, name)
          [value].flatten.compact.map { |item| text(item, name) }.uniq
        end

        # `puppet resource` gives numbers and booleans as text.
        def duration(value, name)
          text(value, name).sub(/\A\d+\z/, '\0s')
        end

        # Hashes and arrays of text. The agent checks their shape.
        def structure(value, name)
          case (value = plain(value))
          when Hash then value.to_h { |key, item| [text(key, name), structure(item, "#{name}.#{key}")] }
          when Array then value.map { |item| structure(item, name) }
          else name.to_s.end_with?('.timeout') ? duration(value, name) : text(value, name)
          end
        end

        def boolean(value, name)
          { 'true' => true, 'false' => false }.fetch(text(value, name)) do |other|
            raise Error.new("#{name} must be true or false, not '#{other}'", kind: 'config')
          end
        end
      end
    end
  end
end
