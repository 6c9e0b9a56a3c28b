function value = getLikelihoods(model)
  % The objective at the start and after each move.
  value = model.likelihoods;
end
