# frozen_string_literal: true

require 'open3'
require 'yaml'
require_relative 'host'

# Compiles and applies manifests with the real Puppet, in this process.
module PuppetRun
  ROOT = File.expand_path('../..', __dir__)
  # The directory of the real puppetlabs-docker and stdlib, to try them in place of the stand-in.
  OTHER_MODULES = ENV.fetch('REAL_MODULES', File.join(ROOT, 'spec/fixtures/modules'))
  FACTS = YAML.safe_load(File.read(File.join(ROOT, 'spec/fixtures/facts.yaml'))).freeze
  DOCKER = "class { 'docker': manage_package => false, use_upstream_package_source => false }"
  # The scripted agent is on PATH already.
  WITHOUT_AGENT = "class { 'docker_image_digest': manage_agent => false }"
  LIBRARY = Puppet.method(:version).source_location.first.delete_suffix('/puppet/version.rb')
  RUBY = [ScriptedAgent::RUBY, '-I', LIBRARY, '-rset', '-rfacter', '-rpuppet/util/command_line'].freeze

  def self.home
    @home ||= Dir.mktmpdir('docker-digest-puppet').tap do |home|
      RSpec.configuration.reporter.register_listener(Cleanup.new(home), :close)
      FileUtils.mkdir_p(%W[#{home}/modules #{home}/environments/production #{home}/state])
      File.symlink(ROOT, "#{home}/modules/docker_image_digest")
      Puppet.initialize_settings(options(home))
      # Only an agent's run distinguishes corrective from intentional changes.
      Puppet.settings.preferred_run_mode = 'agent'
      Puppet::Util::Log.close_all
      $LOAD_PATH.push("#{ROOT}/lib")
      define_subscriber
    end
  end

  # Something to refresh. An `exec` would fork, which JRuby cannot.
  def self.define_subscriber
    Puppet::Type.newtype(:subscriber) do
      newparam(:name)
      define_method(:refresh) { nil }
    end
  end

  def self.options(home)
    %w[confdir codedir vardir logdir rundir publicdir].map { |name| "--#{name}=#{home}" }
  end

  Cleanup = Struct.new(:home) do
    def close(_notification)
      FileUtils.remove_entry(home)
    end
  end

  # Each argument is one level of the hierarchy, the highest first.
  def hiera(*levels)
    paths = levels.each_with_index.map do |data, index|
      "#{directory}/level#{index}.yaml".tap { |path| File.write(path, YAML.dump(data)) }
    end
    File.write("#{directory}/hiera.yaml",
               YAML.dump('version' => 5, 'hierarchy' => [{ 'name' => 'all', 'paths' => paths }]))
  end

  def compile(manifest)
    in_environment(manifest) { |environment| catalog_for(environment) }
  end

  def apply(manifest, noop: false, late: true)
    in_environment(manifest) do |environment|
      Puppet[:noop] = noop
      agent_catalog(environment, late: late).apply.report.tap(&:finalize_report)
    end
  end

  # The relationships that a run would have, automatic ones included, without applying anything.
  def graph(manifest)
    in_environment(manifest) do |environment|
      catalog = agent_catalog(environment, late: false)
      catalog.resources.select { |resource| resource.type == :docker_image_digest }.each(&:pre_run_check)
      catalog.relationship_graph
    end
  end

  # The attributes of each image by title, without its other names.
  def images_in(catalog)
    names = %i[alias image]
    catalog.resources.select { |resource| resource.type == 'Docker_image_digest' }
           .to_h { |resource| [resource.title, resource.parameters.reject { |name, _| names.include?(name) }] }
  end

  # The references of the resources that come before an image, and of those that come after it.
  def order_of(graph, title)
    image = graph.vertices.find { |vertex| vertex.ref == "Docker_image_digest[#{title}]" }
    [graph.dependencies(image), graph.dependents(image)].map { |resources| resources.map(&:ref) }
  end

  def logs(*levels)
    @logs.select { |log| levels.empty? || levels.include?(log.level) }.map(&:message)
  end

  # Runs the `puppet` command of the same version, with no locale and no HOME. It gathers no facts, as Facter's own
  # may ask a cloud's metadata service; `first` is Ruby to run before it in the same process.
  def puppet(*arguments, first: '')
    home = PuppetRun.home
    environment = ENV.to_h.merge('HOME' => nil, 'LANG' => 'C', 'LC_ALL' => 'C')
    options = [*PuppetRun.options(home), "--modulepath=#{home}/modules", '--color=false',
               '--no-manage_internal_file_permissions', '--facts_terminus=memory']
    program = "#{first}\nPuppet::Util::CommandLine.new('puppet', ARGV).execute"
    output, status = Open3.capture2e(environment, *RUBY, '-e', program, '--', *arguments, *options)
    [output.force_encoding('UTF-8'), status.exitstatus]
  end

  private

  def catalog_for(environment)
    node = Puppet::Node.new('spec', environment: environment, facts: Puppet::Node::Facts.new('spec', facts.dup))
    Puppet::Parser::Compiler.compile(node).to_resource
  end

  def agent_catalog(environment, late:)
    catalog = catalog_for(environment)
    Puppet::Pops::Evaluator::DeferredResolver.resolve_and_replace(nil, catalog, environment, !late)
    catalog.to_ral.tap(&:finalize)
  end

  def in_environment(manifest)
    modules = [*Dir["#{directory}/modules"], "#{PuppetRun.home}/modules", OTHER_MODULES]
    Puppet[:code] = manifest
    Puppet[:hiera_config] = "#{directory}/hiera.yaml"
    environment = Puppet::Node::Environment.create(:production, modules)
    context = { environments: Puppet::Environments::Static.new(environment), current_environment: environment,
                loaders: Puppet::Pops::Loaders.new(environment) }
    Puppet.override(context) { collecting_logs { yield environment } }
  end

  def collecting_logs(&block)
    Puppet::Util::Log.level = :debug
    Puppet::Util::Log.with_destination(Puppet::Test::LogCollector.new(@logs = []), &block)
  end
end

RSpec.shared_context 'with Puppet' do
  include_context 'with a host'
  include PuppetRun

  let(:facts) { PuppetRun::FACTS }
end
