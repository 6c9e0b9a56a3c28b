function value = getNumberOfEpochs(model)
  % The number of moves that training made.
  value = max(numel(model.likelihoods) - 1, 0);
end
