# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A registry that requires a login', pairs: [Acceptance::OLDEST] do
  password = 'correct-horse-battery'
  wrong_password = 'incorrect-donkey-cell'
  auth = ["ci:#{password}"].pack('m0')

  before(:context) do
    registry.stop
    @registry = Lab::Registry.new(host.path('../private'), login: ['ci', password])
    %w[sensitive deferred wrong anonymous logged-in].each { |name| registry.push(name, '1') }
    config = JSON.generate(auths: { registry.address => { auth: auth } })

    @starts = host.agent_starts_during { @run = host.apply(<<~PUPPET, '--debug') }
      #{declare('sensitive', "username => 'ci', password => Sensitive('#{password}')")}
      #{declare('deferred', "username => 'ci', password => Deferred('join', [#{password.split('-')}, '-'])")}
      #{declare('wrong', "username => 'ci', password => Sensitive('#{wrong_password}')")}
      #{declare('anonymous')}
      file { '#{host.path('docker/config.json')}': content => Sensitive('#{config}') }
      -> #{declare('logged-in')}
    PUPPET
  end

  it 'takes a Sensitive or a Deferred password' do
    expect(%w[sensitive deferred].map { |name| engine.version_of(registry[name]) }).to all(eq('1')), @run.inspect
  end

  it "uses Docker's own credentials, even if the same run wrote them" do
    expect(engine.version_of(registry['logged-in'])).to eq('1'), @run.inspect
  end

  it "never uses one resource's credentials for another" do
    expect(%w[wrong anonymous].map { |name| @run.outcome(image(name)) }).to all(eq(:failed))
  end

  it 'keeps passwords out of the debug log, the report, arguments and stored state' do
    files = Dir.glob(host.path('{report.yaml,state/**/*,puppet/**/*}')).select { |file| File.file?(file) }
    written = [@run.output, *@starts, *files.map { |file| File.binread(file) }].map(&:b)

    expect(files).to include(host.path('report.yaml'), start_with(host.path('state/')))
    expect(written.join.scan(Regexp.union(password, wrong_password, auth))).to be_empty
  end
end
