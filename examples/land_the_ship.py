"""Train an agent, load it again, and fly one episode."""

import gymnasium as gym

import gumption

result = gumption.train("LunarLander-v3")
print(result)

agent = gumption.load(result.run)
env = gym.make("LunarLander-v3")
observation, _ = env.reset(seed=1)
agent.reset()
total, ended = 0.0, False
while not ended:
    observation, reward, terminated, truncated, _ = env.step(agent.act(observation))
    total, ended = total + float(reward), terminated or truncated
print(f"This flight scored {total:.0f}.")
