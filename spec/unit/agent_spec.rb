# frozen_string_literal: true

require_relative '../support/host'

RSpec.describe PuppetX::DockerDigest::Agent do
  include_context 'with a host'
  subject(:client) { described_class.new }

  let(:error) { PuppetX::DockerDigest::Error }

  after { client.close }

  def interrupt(client, operation)
    interrupt_when(-> { agent.requests(operation).any? }) { client.request(operation) }
  end

  it 'sends hello once, uses one child for every request, and stops it' do
    2.times { client.request('instances') }
    client.close

    expect(agent.operations).to eq(%w[hello instances instances])
    expect(agent.survivors).to be_empty
  end

  it 'runs the child in a process group of its own' do
    client.request('instances')
    pid = agent.survivors.first

    expect(File.read("/proc/#{pid}/stat").split[4]).to eq(pid)
  end

  it 'gives the child a HOME if Puppet has none' do
    ENV.delete('HOME')
    client.request('instances')

    expect(agent.home).to eq(Etc.getpwuid(Process.euid).dir)
  end

  it 'never runs a command from a relative PATH entry' do
    ENV['PATH'] = 'bin'

    Dir.chdir(directory) do
      expect { client.request('instances') }.to raise_error(PuppetX::DockerDigest::NotInstalled)
    end
  end

  it 'keeps the child after an error that the agent reports' do
    agent.on('plan', reply: { error: { kind: 'config', message: 'line 3: unknown key' } })

    expect { client.request('plan') }.to raise_error(having_attributes(kind: 'config', message: 'line 3: unknown key'))
    client.request('instances')
    expect(agent.starts).to eq(1)
  end

  it 'sends no request to an agent that supports none of its protocols' do
    agent.on('hello', reply: { error: { kind: 'config', message: '9.0.0 supports protocols 8 and 9' } })

    expect { client.request('plan') }.to raise_error(error, /9\.0\.0 supports protocols 8 and 9/)
    expect([agent.operations.uniq, agent.survivors]).to eq([['hello'], []])
  end

  it 'resolves tags with an older agent, so that the catalog which upgrades it compiles' do
    agent.support_only_protocol1
    agent.on('resolve', reply: { images: [] })

    expect(client.request('resolve', {}, 10)).to eq('images' => [])
  end

  it 'reports a crash with its status and last lines, and starts a new child' do
    agent.on('plan', stderr: "#{(1..30).map { |n| "line #{n}\n" }.join}out of memory", exit: 3)

    expect { client.request('plan') }.to raise_error(error, /status 3 before it answered: line 22\n.*memory\z/m)
    expect(client.request('instances')).to eq('instances' => [])
  end

  it 'explains a command that cannot be run' do
    agent.install("#!/no/such/interpreter\n")

    expect { client.request('plan') }.to raise_error(error, /#{agent.command}/)
  end

  it 'carries a request and a log that are each larger than a pipe' do
    agent.on('prefetch', stderr: "#{'x' * 999}\n" * 300, reply: { text: 'é' * 100_000 })

    expect(client.request('prefetch', 'text' => 'ü' * 100_000)).to eq('text' => 'é' * 100_000)
  end

  {
    'text' => [{ stdout: "Picked up options\n" }, /other than a JSON object: Picked up options/],
    'JSON that is no object' => [{ stdout: "[]\n" }, /other than a JSON object/],
    'half a reply' => [{ stdout: '{"verdict":', exit: 0 }, /exited with status 0 before it answered/],
    'a line without end' => [{ flood: true }, /more than 8 MiB/]
  }.each do |what, (step, message)|
    it "stops an agent that answers with #{what}" do
      agent.on('plan', **step)

      expect { client.request('plan') }.to raise_error(error, message)
      expect(agent.survivors).to be_empty
    end
  end

  it 'kills a hung agent and its children at the deadline, though they ignore TERM' do
    agent.on('plan', hang: true)
    client.request('instances')

    expect { client.request('plan', {}, 0.3) }.to raise_error(having_attributes(kind: 'timeout'))
    expect(agent.survivors).to be_empty
  end

  it 'waits only once for an agent that never answers hello' do
    agent.install("#!/bin/sh\nexec /bin/sleep 60\n")
    impatient = described_class.new('hello' => 0.3, 'plan' => 60)

    errors = []
    2.times { expect { impatient.request('plan') }.to raise_error(error, /no answer within 0.3 s/) { errors << _1 } }
    expect(errors.last).to be(errors.first)
  end

  it 'does not take a late reply for the next answer after an interruption' do
    agent.on('prefetch', hang: true)
    client.request('instances')

    expect { interrupt(client, 'prefetch') }.to raise_error(Timeout::Error)
    expect(client.request('instances')).to eq('instances' => [])
  end

  it 'lets an agent finish its update at the deadline' do
    agent.on('apply', busy: 1.2)
    client.request('instances')

    expect { client.request('apply', {}, 0.3) }.to raise_error(having_attributes(kind: 'timeout'))
    expect([agent.finished, agent.survivors]).to eq([['apply'], []])
  end

  it 'never kills an agent whose update outlasts the wait after an interruption' do
    agent.on('apply', busy: 0)
    impatient = described_class.new('finish' => 0.1)
    impatient.request('instances')

    agent.keep_busy do
      expect { interrupt(impatient, 'apply') }.to raise_error(Timeout::Error)
      impatient.close
    end
    Timeout.timeout(30) { sleep 0.05 until agent.survivors.empty? }
    expect(agent.finished).to eq(['apply'])
  end

  it 'switches to an agent that was upgraded during the run' do
    agent.support_only_protocol1
    expect { client.request('instances') }.to raise_error(error, /upgrade the agent/)
    agent.on('hello', **ScriptedAgent::SCRIPT['hello'])
    agent.install
    client.request('instances')

    expect([agent.starts, agent.survivors.size]).to eq([2, 1])
  end

  it 'also switches if only the jar was replaced' do
    client.request('instances')
    File.write("#{agent.command}.jar", '')
    client.request('instances')

    expect([agent.starts, agent.survivors.size]).to eq([2, 1])
  end

  it "gives a fork its own child, and leaves the parent's running", if: Process.respond_to?(:fork) do
    client.request('instances')
    Process.wait(fork do
      client.request('instances')
      client.close
    ensure
      exit!
    end)
    client.request('instances')

    expect([agent.starts, agent.survivors.size]).to eq([2, 1])
  end
end
