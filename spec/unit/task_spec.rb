# frozen_string_literal: true

require_relative '../support/host'
require_relative '../../lib/puppet_x/docker_digest/task'

# The real agent's answers are tested in spec/acceptance/tasks_spec.rb.
RSpec.describe PuppetX::DockerDigest::Task do
  include_context 'with a host'

  def error_of(command, input, *seconds)
    described_class.new(command, *seconds).result(input)['_error']
  end

  def kind(name)
    { 'kind' => "docker_image_digest/#{name}" }
  end

  PuppetX::DockerDigest::TaskParameters::NAMES.each do |task, names|
    it "takes the parameters in the metadata of #{task}" do
      metadata = JSON.parse(File.read(File.expand_path("../../tasks/#{task}.json", __dir__)))

      expect(metadata['parameters'].keys).to eq(names)
      expect(metadata['supports_noop']).to eq(PuppetX::DockerDigest::TaskParameters::NOOP_FLAGS.key?(task))
      types = metadata['parameters'].values.map { |parameter| parameter['type'] }
      expect(types.map { |type| Puppet::Pops::Types::TypeParser.singleton.parse(type).to_s }).to eq(types)
    end
  end

  it 'never lets a value be read as an option' do
    given = { images: ['--restart'], containers: ['-x'], services: ['a b'], local_tags: nil, offline: true, _task: 'x' }

    expect(PuppetX::DockerDigest::TaskParameters.new('sync', JSON.generate(given)).arguments)
      .to eq(['--container=-x', '--service=a b', '--offline', '--', '--restart'])
  end

  {
    ['sync', { now: true, reason: 'a fix' }] => ['--reason=a fix', '--now', '--'],
    ['rollback', { image: 'web', to: 'sha256:0f', _noop: true }] => %w[--to=sha256:0f --dry-run -- web],
    ['freeze', { images: %w[db web], until: '3d', reason: '--json' }] => %w[--until=3d --reason=--json -- db web],
    ['approve', { digest: 'sha256:0f', image: 'db' }] => %w[-- db sha256:0f]
  }.each do |(task, given), arguments|
    it "passes #{given.keys.join(', ')} to #{task}" do
      expect(PuppetX::DockerDigest::TaskParameters.new(task, JSON.generate(given)).arguments).to eq(arguments)
    end
  end

  [
    ['check', '', /one JSON object/],
    ['check', '["nginx"]', /one JSON object/],
    ['sync', '{"image": "nginx", "restart": true}', /no parameter image; it has images/],
    ['sync', '{"images": [], "restart": true}', /one or more names/],
    ['sync', '{"images": "nginx"}', /must be an array/],
    ['sync', '{"images": ["a\u0000"]}', /must be an array/],
    ['sync', '{"_noop": "true"}', /true or false/],
    ['rollback', '{}', /image must be a reference/],
    ['rollback', '{"image": "web", "to": ""}', /to must be a non-empty string/],
    ['approve', '{"digest": "sha256:0f"}', /image must be a reference/],
    ['freeze', '{}', /until must be a date or a duration/],
    ['freeze', '{"until": 3}', /until must be a date or a duration/],
    ['freeze', '{"until": "3d", "_noop": true}', /no noop mode/],
    ['unfreeze', '{"image": "db"}', /no parameter image; it has images/],
    ['unquarantine', '{"image": "nginx", "_noop": true}', /no noop mode/]
  ].each do |task, input, message|
    it "refuses #{input.inspect} for #{task}, and starts nothing" do
      expect(error_of(task, input)).to include(kind('invalid_parameters')).and include('msg' => message)
      expect(agent.starts).to eq(0)
    end
  end

  it 'reports that the agent or its Java is not installed' do
    agent.install("#!/bin/sh\necho 'java is not installed' >&2\nexit 127\n")
    expect(error_of('check', '{}')).to include(kind('not_installed')).and include('msg' => /java is not installed/)

    agent.uninstall
    expect(error_of('check', '{}')).to include(kind('not_installed')).and include('msg' => /not on PATH/)
  end

  it 'reports the last output of an agent that crashed' do
    agent.install("#!/bin/sh\necho '{\"images\":'\necho 'out of memory' >&2\nexit 3\n")

    expect(error_of('check', '{}')).to include(kind('agent')).and include('msg' => /exit 3.*out of memory/)
  end

  it 'lets the agent finish its update when the task is interrupted' do
    agent.install(<<~SHELL)
      #!/bin/sh
      trap '/bin/sleep 0.5; echo sync >#{directory}/finished; exit' TERM
      echo $$ >#{directory}/pids
      while :; do /bin/sleep 0.1; done
    SHELL

    expect { interrupt_when(-> { agent.starts == 1 }) { error_of('sync', '{}') } }.to raise_error(Timeout::Error)
    expect(agent.finished).to eq(['sync'])
  end

  it 'stops an agent that hangs' do
    agent.install("#!/bin/sh\nexec /bin/sleep 60\n")

    expect(error_of('sync', '{}', 0.2)).to include(kind('timeout'))
  end
end
