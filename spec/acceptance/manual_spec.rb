# frozen_string_literal: true

require_relative 'support/docker_run'
require_relative '../support/manual'

Acceptance.describe "The manual's examples", pairs: [Acceptance::OLDEST] do
  include DockerRun

  def shell(line)
    @workstation.run('sh', '-c', %(cd "$0" && #{line}), @workstation.path('site'))
  end

  def make_repository
    @workstation.write('site/Dockerfile', "FROM #{registry['nginx:1.27']}\n#{@manual.dockerfile}")
    Lab::Command.output({}, 'sh', '-ec', <<~SHELL, 'sh', @workstation.path('site'))
      cd "$1" && git init --quiet --initial-branch=main && git init --quiet --bare ../remote
      git config user.name lab && git config user.email lab@example.com
      git add . && git commit --quiet --message=start
      git remote add origin ../remote && git push --quiet --set-upstream origin main
    SHELL
  end

  # By default only the first example is applied, and spec/unit/manual_spec.rb compiles them all.
  def sample(examples)
    Acceptance::ALL ? examples : examples.first(1)
  end

  before(:context) do
    @manual = Manual.new(registry)
    @manual.images.each { |name| release(name, '1') }
    engine.docker('import', Lab::Command.output({}, 'mktemp'), 'built-by-a-script:latest')
    host.write('modules/vault_lookup/lib/puppet/functions/vault_lookup/lookup.rb', <<~RUBY)
      Puppet::Functions.create_function(:'vault_lookup::lookup') { def lookup(_path) = 'secret' }
    RUBY
  end

  it 'has commands that succeed' do
    @workstation = Lab::Host.new(8, engine.url, Dir.mktmpdir)
    make_repository
    %w[1 2].each { |version| release('nginx:1.27', version) && shell("docker-digest sync #{registry['nginx:1.27']}") }

    expect(@manual.commands.size).to be > 10
    @manual.commands.each do |example|
      result = shell(example.text)
      expect([0, 2]).to include(result.status), "#{example.page}: #{example.text}\n#{result.output}"
    end
  end

  it 'has settings that the agent accepts' do
    expect(@manual.settings).not_to be_empty
    @manual.settings.each do |example|
      host.write('example.yaml', example.text)
      expect(host.run('docker-digest', 'check', '--config', host.path('example.yaml'))).to have_attributes(status: 0)
    end
  end

  it 'has manifests that apply' do
    hiera({})

    expect(@manual.manifests).not_to be_empty
    sample(@manual.manifests).each do |manifest|
      expect(host.apply(manifest)).to have_attributes(status: 0).or have_attributes(status: 2)
    end
  end

  it 'has Hiera data that applies' do
    # Without PuppetDB, a staged rollout does not pull a missing image.
    %w[nginx:1.27 postgres:17].each { |name| engine.docker('pull', registry[name]) }

    expect(@manual.hiera_data).not_to be_empty
    sample(@manual.hiera_data).each do |example|
      hiera(YAML.safe_load(example.text))
      expect(step.run).to have_attributes(status: 0).or have_attributes(status: 2)
    end
  end
end
