# frozen_string_literal: true

require_relative '../support/host'
require_relative '../../lib/puppet_x/docker_digest/fact'

RSpec.describe 'the fact docker_image_digests' do
  include_context 'with a host'

  let(:checked) { { 'updates_available' => 1, 'degraded' => false, 'images' => {} } }
  let(:stored) { checked.merge('updates_available' => 7) }

  before { agent.on('facts', reply: { fact: checked }) }

  # The default deadline would depend on the load of the machine.
  def fact(seconds = 60)
    PuppetX::DockerDigest::Fact.value(PuppetX::DockerDigest::Agent.shared, seconds)
  end

  def store(age: 0, under: 'state', text: nil, **fields)
    FileUtils.mkdir_p("#{directory}/#{under}")
    document = { version: 1, swept_at: Time.now.to_i - age, fact: stored }.merge(fields)
    File.write("#{directory}/#{under}/fact.json", text || JSON.generate(document))
  end

  it 'comes from one check with a deadline' do
    expect(fact).to eq(checked)
    expect(agent.requests.last).to eq('op' => 'facts', 'deadline_seconds' => 6)
  end

  it 'comes from an agent that the run has yet to upgrade' do
    agent.support_only_protocol1

    expect(fact).to eq(checked)
  end

  it 'leaves out nulls, which Puppet would turn into empty strings' do
    store(fact: { images: { app: { status: 'missing', local_digest: nil } } })

    expect(fact).to eq('images' => { 'app' => { 'status' => 'missing' } })
  end

  it 'comes from disk, with no child, for an hour' do
    store(age: 3500)

    expect([fact, agent.starts]).to eq([stored, 0])
  end

  {
    'is over an hour old' => { age: 3601 }, 'is from the future' => { age: -3600 }, 'has no time' => { swept_at: nil },
    'has another version' => { version: 3 }, 'is cut short' => { text: '{"version":' }, 'is a list' => { text: '[]' }
  }.each do |flaw, fields|
    it "asks the agent if the file #{flaw}" do
      store(**fields)

      expect(fact).to eq(checked)
    end
  end

  ["state-dir: %s\nlisten: :9464\n", "\uFEFFstate_dir: '%s'\r\ntimeout: 5s\r\n"].each do |settings|
    it "finds the state directory in the settings #{settings.dump}" do
      store(under: 'elsewhere')
      File.binwrite("#{directory}/config.yaml", format(settings, "#{directory}/elsewhere"))

      expect(fact).to eq(checked)
      ENV.delete('DOCKER_DIGEST_STATE_DIR')
      expect(fact).to eq(stored)
    end
  end

  it 'finds the state directory in any of the secrets files' do
    store(under: 'elsewhere')
    File.write("#{directory}/config.yaml", "secrets-file: [#{directory}/other.yaml, #{directory}/secrets.yaml]\n")
    File.write("#{directory}/other.yaml", "timeout: 5s\n")
    File.write("#{directory}/secrets.yaml", "state-dir: #{directory}/elsewhere\n")
    ENV.delete('DOCKER_DIGEST_STATE_DIR')

    expect(fact).to eq(stored)
  end

  it 'leaves it to the agent to report broken settings' do
    ENV.delete('DOCKER_DIGEST_STATE_DIR')
    File.write("#{directory}/config.yaml", "a: [\n")
    agent.on('facts', reply: { error: { kind: 'config', message: 'line 1' } })

    expect(fact).to include('degraded' => true, 'error_kind' => 'config')
  end

  it 'is absent without the agent, even if a result is stored' do
    store
    agent.uninstall

    expect(fact).to be_nil
  end

  it 'is absent without Java' do
    agent.install("#!/bin/sh\nexit 127\n")

    expect(fact).to be_nil
  end

  it 'is absent without an engine' do
    agent.on('facts', reply: { fact: nil })

    expect(fact).to be_nil
  end

  it 'is degraded if the agent prints nothing' do
    agent.install("#!/bin/sh\n")

    expect(fact).to eq('updates_available' => 0, 'degraded' => true, 'error_kind' => 'agent', 'images' => {})
  end

  it 'is degraded if the agent hangs, keeps the last results but no trials, and leaves no child' do
    store(age: 7200, fact: { images: { app: { status: 'outdated', trials: [{ healthy: true }] } } })
    agent.on('facts', hang: true)

    expect(fact(0.5)).to eq(
      'updates_available' => 1, 'degraded' => true, 'error_kind' => 'timeout',
      'images' => { 'app' => { 'status' => 'outdated' } }
    )
    expect(agent.survivors).to be_empty
  end
end
