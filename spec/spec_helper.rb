# frozen_string_literal: true

RSpec.configure do |config|
  config.mock_with :nothing
  config.disable_monkey_patching!
end
