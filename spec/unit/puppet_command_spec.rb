# frozen_string_literal: true

require_relative '../support/puppet_run'

# These start MRI, so on JRuby they would show nothing new.
RSpec.describe 'the puppet command, with LANG=C and no HOME', if: RUBY_ENGINE == 'ruby' do
  include_context 'with Puppet'

  before do
    tags = [{ image: 'docker.io/library/nginx:latest', digest: ScriptedAgent::OLD, platform: 'linux/amd64' },
            { image: 'docker.io/library/built:1', digest: nil, platform: 'linux/amd64' }]
    agent.on('instances', reply: { instances: tags })
  end

  def resource(*arguments)
    YAML.safe_load(puppet('resource', 'docker_image_digest', *arguments, '--to_yaml').first)['docker_image_digest']
  end

  it 'shares one child between the fact and the type' do
    agent.changes
    agent.on('facts', reply: { fact: { updates_available: 3 } })
    fact = "load '#{PuppetRun::ROOT}/lib/facter/docker_image_digests.rb'; puts Facter.value(:docker_image_digests).to_a"
    output, status = puppet('apply', '--detailed-exitcodes', '-e', "docker_image_digest { ['nginx', 'app']: }",
                            first: fact)

    expect(output).to include("updates_available\n3\n", 'Docker_image_digest[nginx]/ensure: old → new')
    expect([status, agent.starts, agent.survivors]).to eq([2, 1, []])
  end

  it "lists the host's tags without asking a registry" do
    expect(resource).to eq(
      'docker.io/library/built:1' => { 'ensure' => 'present', 'platform' => 'linux/amd64' },
      'docker.io/library/nginx:latest' => { 'ensure' => ScriptedAgent::OLD, 'platform' => 'linux/amd64' }
    )
    expect([agent.operations, agent.survivors]).to eq([%w[hello instances], []])
  end

  { 'nginx' => ScriptedAgent::OLD, 'redis' => 'absent', "app@#{ScriptedAgent::OLD}" => ScriptedAgent::OLD }
    .each do |name, state|
    it "shows #{name} by the name given" do
      expect(resource(name)).to match(name => include('ensure' => state))
    end
  end

  it "changes one image and does not send it as the host's whole catalog" do
    agent.changes
    puppet('resource', 'docker_image_digest', 'nginx', 'ensure=absent')

    expect(agent.requests('apply')).to match([include('resource' => include('ensure' => 'absent'))])
    expect(agent.requests('prefetch').map(&:keys)).to eq([%w[op resources]])
  end

  it 'generates the type for environment isolation' do
    Dir.mkdir("#{directory}/production")
    puppet('generate', 'types', "--environmentpath=#{directory}")

    expect(File).to exist("#{directory}/production/.resource_types/docker_image_digest.pp")
  end
end
