# frozen_string_literal: true

require 'io/wait'
require 'json'
require 'tmpdir'
require_relative '../../../scripts/lab/lib/lab'

# Each group runs one scenario in `before(:context)`, with its own engine, registry and Puppet node. Its examples then
# check the results. Independent images share a catalog, because starting Puppet is the main cost.
module Acceptance
  OLDEST = ['classic', 7].freeze
  NEWEST = ['containerd', 8].freeze
  # As the first process, the lab's `sleep` ignores SIGTERM, and each stop would take ten seconds.
  SERVER = ['/busybox', 'sh', '-c', 'trap exit TERM; /busybox sleep 3600 & wait'].freeze
  ALL = ENV.key?('LAB_ALL')
  # A value for RSpec's `skip`.
  ONLY_WITH_ALL = !ALL && 'runs with scripts/test --all'

  # The pairs of an image store and a Puppet version to run on: the given pair, or both with `scripts/test --all`.
  def self.by_default(pair)
    ALL ? [OLDEST, NEWEST] : [pair]
  end

  # For a scenario that is too slow for every run, or whose behaviour other tests cover by default.
  def self.describe_with_all(subject, pairs: [OLDEST, NEWEST], &examples)
    describe(subject, pairs: pairs, skip: ONLY_WITH_ALL, &examples)
  end

  def self.describe(subject, pairs:, **metadata, &examples)
    origin = caller
    pairs.map { |store, puppet| [store, ENV.fetch('LAB_PUPPET', puppet)] }.uniq.each do |store, puppet|
      RSpec.describe("#{subject} (#{store} store, Puppet #{puppet})", caller: origin, **metadata) do
        include Acceptance
        before(:context) { open_lab(store, puppet) }
        after(:context) { close_lab }
        class_exec(&examples)
      end
    end
  end

  attr_reader :engine, :registry, :host

  def open_lab(store, puppet)
    @dir = Dir.mktmpdir
    @registry = Lab::Registry.new("#{@dir}/registry")
    @engine = Lab::Engine.new(store, "#{@dir}/engine")
    @host = host_class.new(puppet, engine.url, "#{@dir}/host")
  end

  def host_class
    Lab::Host
  end

  def close_lab
    host.stop if host.respond_to?(:stop)
    [engine, registry].compact.each(&:stop)
    FileUtils.rm_rf(@dir)
  end

  # How Puppet's report names the resource of an image in the registry.
  def image(name)
    "Docker_image_digest[#{registry[name]}]"
  end

  # Puppet code for an image, and for the containers that subscribe to it.
  def declare(name, attributes = '', subscribers: [])
    containers = subscribers.map do |container|
      "lab::container { '#{container}': image => '#{registry[name]}', subscribe => #{reference(name)} }\n"
    end
    "docker_image_digest { '#{registry[name]}': #{attributes} }\n#{containers.join}"
  end

  # How Puppet code refers to the resource of an image in the registry.
  def reference(name)
    "Docker_image_digest['#{registry[name]}']"
  end

  # Pushes an image whose containers stop when they are asked to.
  def release(name, version, **options)
    registry.push(name, version, Cmd: SERVER, **options)
  end

  # The result of `puppet facts show`. On a busy machine the fact's check can time out, and the next run continues it.
  def show_facts(*names)
    result = nil
    Lab.await('a complete fact', seconds: 240) do
      result = host.puppet('facts', 'show', *names, '--render-as', 'json')
      JSON.parse(result.stdout).dig('docker_image_digests', 'error_kind') != 'timeout'
    end
    result
  end

  def versions_running_in(*containers)
    containers.map { |container| engine.version_running_in(container) }
  end

  def push_and_pull(name, version)
    registry.push(name, version).tap { engine.docker('pull', registry[name]) }
  end

  def run_container(container, image)
    engine.docker('run', '--detach', '--network', 'none', '--name', container, image)
  end
end

RSpec.configure do |config|
  config.mock_with :nothing
  config.fail_if_no_examples = true
  config.define_derived_metadata { |metadata| metadata[:aggregate_failures] = true }
  config.expect_with(:rspec) { |expectations| expectations.max_formatted_output_length = nil }
end
