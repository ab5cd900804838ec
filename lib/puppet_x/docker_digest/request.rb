# frozen_string_literal: true

require_relative 'catalog_source'
require_relative 'error'

module PuppetX
  module DockerDigest
    # Turns a Puppet resource into the protocol's RESOURCE or COPY. It shapes the values, and the agent judges them,
    # so that a mistake fails one resource and not the catalog.
    module Request
      FIELDS = {
        image: :text, ensure: :text, local_tags: :list, platform: :text,
        username: :text, password: :text, on_error: :text,
        containers: :list, services: :list, unit_prefix: :text,
        min_age: :duration, splay: :duration, window: :text, health_timeout: :duration, rollback: :boolean,
        between_runs: :boolean, soak: :duration, staged: :boolean, discovered: :boolean
      }.freeze
      COPY_FIELDS = %i[source target platform source_username source_password target_username target_password on_error]
                    .to_h { |name| [name, :text] }.freeze

      class << self
        def for(resource)
          shaped(resource, FIELDS).merge(related(resource), 'noop' => resource.noop?)
        end

        def copy(resource)
          shaped(resource, COPY_FIELDS)
        end

        def prefetch(resources)
          ready = resources.reject { |resource| deferred?(resource) }
          { 'resources' => well_formed(ready) { |resource| self.for(resource) } }
            .merge(whole_catalog(resources.first.catalog, resources))
        end

        # The agent forgets every other image, so neither noop nor the nameless catalog of `puppet resource` counts.
        def whole_catalog(catalog, resources)
          return {} if Puppet[:noop] || !catalog.host_config? || !catalog.name

          { 'catalog' => well_formed(resources) { |resource| text(plain(resource[:image]), :image) } }
            .merge(CatalogSource.fields)
        end

        private

        def related(resource)
          { 'docker_runs' => resource[:containers] ? resource.neighbours.containers : [],
            'docker_composes' => resource.neighbours.compose_projects }.reject { |_name, names| names.empty? }
        end

        # One that is not fails when its own turn comes.
        def well_formed(resources)
          resources.filter_map do |resource|
            yield resource
          rescue Error
            nil
          end
        end

        def shaped(resource, shapes)
          fields = shapes.to_h do |name, shape|
            value = plain(resource[name])
            [name.to_s, value.nil? ? nil : send(shape, value, name)]
          end
          fields.compact
        end

        # Puppet 8 resolves a Deferred value only when the resource's turn comes.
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

        def boolean(value, name)
          { 'true' => true, 'false' => false }.fetch(text(value, name)) do |other|
            raise Error.new("#{name} must be true or false, not '#{other}'", kind: 'config')
          end
        end
      end
    end
  end
end
