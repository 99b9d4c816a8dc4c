"""One module a command. Only this package prints, prompts or exits; heavy imports wait inside the commands."""
